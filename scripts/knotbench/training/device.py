"""Where and in what precision networks run."""

import os

import torch


def best_device() -> torch.device:
    """A CUDA GPU if one is visible, else the CPU."""
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def describe_machine() -> str:
    if best_device().type == "cuda":
        return f"{torch.cuda.get_device_name()}, torch {torch.__version__}"
    return f"CPU with {torch.backends.cpu.get_cpu_capability()}, torch {torch.__version__}"


def has_fast_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    # Only AMD has SSE4a. Intel's bfloat16 products are no faster than its float32 ones, except on AMX.
    has = torch.cpu.get_capabilities().get
    return bool(has("avx512_bf16") and (has("sse4a") or has("amx_bf16")))


def mixed_precision(device: torch.device) -> torch.autocast:
    """bfloat16 products where they are faster than float32 ones."""
    return torch.autocast(device.type, torch.bfloat16, enabled=has_fast_bfloat16(device))


def limit_kernel_caches() -> None:
    """Call before the process's first convolution on the CPU.

    oneDNN and torch each cache a kernel for every shape. Over hundreds of RNA lengths these split up the
    heap, and a training's memory doubles, while they save little time.
    """
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "0")
    os.environ.setdefault("LRU_CACHE_CAPACITY", "1")  # torch's, which must be positive.
