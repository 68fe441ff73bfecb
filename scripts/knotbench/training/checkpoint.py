"""Everything that training needs to carry on after it was stopped."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import torch
from torch import nn

from knotbench.errors import UserError
from knotbench.files import Arrays, load_arrays, save_arrays
from knotbench.training.weights import restore, snapshot

LAYOUT = "checkpoint/1"


class Epoch(NamedTuple):
    epoch: int
    loss: float
    validation: float
    seconds: float


@dataclass
class Progress:
    """The weights worth keeping so far, and one entry per finished epoch."""

    weights: Arrays = field(default_factory=dict)
    curve: list[Epoch] = field(default_factory=list)


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    fingerprint: str
    network: nn.Module
    optimiser: torch.optim.Optimizer

    def _on_gpu(self) -> bool:
        return next(self.network.parameters()).is_cuda

    def save(self, progress: Progress) -> None:
        sections = {
            "network": snapshot(self.network),
            "kept": progress.weights,
            "optimiser": {
                f"{index}.{name}": value.cpu().numpy()
                for index, state in self.optimiser.state_dict()["state"].items()
                for name, value in state.items()
            },
            "random": {"cpu": torch.get_rng_state().numpy()},
        }
        if self._on_gpu():
            sections["random"]["cuda"] = torch.cuda.get_rng_state().numpy()
        arrays = {
            f"{part}:{name}": value for part, named in sections.items() for name, value in named.items()
        }
        save_arrays(self.path, LAYOUT, arrays, {"fingerprint": self.fingerprint, "curve": progress.curve})

    def restore(self) -> Progress:
        """Load the stored state if it belongs to this very training; otherwise start afresh."""
        try:
            arrays, about = load_arrays(self.path, LAYOUT)
        except (FileNotFoundError, UserError):
            return Progress()
        if about["fingerprint"] != self.fingerprint:
            return Progress()
        sections: dict[str, Arrays] = {}
        for key, value in arrays.items():
            part, name = key.split(":")
            sections.setdefault(part, {})[name] = value

        restore(self.network, sections["network"])
        state: dict[int, dict[str, torch.Tensor]] = {}
        weights = [weight for group in self.optimiser.param_groups for weight in group["params"]]
        for key, value in sections["optimiser"].items():
            index, name = key.split(".")
            stored, weight = torch.from_numpy(value), weights[int(index)]
            if stored.shape == weight.shape:  # Fused Adam assumes that a moment has its weight's strides.
                stored = torch.empty_like(weight).copy_(stored)
            state.setdefault(int(index), {})[name] = stored
        self.optimiser.load_state_dict({**self.optimiser.state_dict(), "state": state})
        torch.set_rng_state(torch.from_numpy(sections["random"]["cpu"]))
        if self._on_gpu() and "cuda" in sections["random"]:
            torch.cuda.set_rng_state(torch.from_numpy(sections["random"]["cuda"]))
        return Progress(sections["kept"], [Epoch(*epoch) for epoch in about["curve"]])
