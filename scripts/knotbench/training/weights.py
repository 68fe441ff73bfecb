"""Network weights as plain arrays: no pickle, and no tie to the device that trained them."""

from pathlib import Path
from typing import Any

import torch
from torch import nn

from knotbench.files import Arrays, load_arrays, save_arrays

LAYOUT = "weights/1"


def snapshot(network: nn.Module) -> Arrays:
    return {name: value.cpu().numpy().copy() for name, value in network.state_dict().items()}


def restore(network: nn.Module, weights: Arrays) -> None:
    network.load_state_dict({name: torch.from_numpy(value) for name, value in weights.items()})


def save_weights(path: Path, weights: Arrays, about: object) -> None:
    """`about` holds what is needed to rebuild the network."""
    save_arrays(path, LAYOUT, weights, about)


def load_weights(path: Path) -> tuple[Arrays, Any]:
    return load_arrays(path, LAYOUT)
