"""Where and in what precision networks run."""

import torch


def best_device() -> torch.device:
    """A CUDA GPU if one is visible, else the CPU."""
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def describe_machine() -> str:
    if best_device().type == "cuda":
        return f"{torch.cuda.get_device_name()}, torch {torch.__version__}"
    return f"CPU with {torch.backends.cpu.get_cpu_capability()}, torch {torch.__version__}"


def has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def mixed_precision(device: torch.device) -> torch.autocast:
    """bfloat16 products where the hardware has them; emulated, they are slower than float32."""
    return torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device))
