"""The U-Net's 3 x 3 convolution, which picks the faster of two methods for each map."""

from typing import Self

import torch
from torch import Tensor, nn

# On smaller or thinner maps, Winograd's transforms cost more than they save. Training transforms the weight
# for each map, and prediction only once.
WINOGRAD_MIN_SIZE = 12
WINOGRAD_MIN_TRAINING_SIZE = 24
WINOGRAD_MIN_CHANNELS = 32


def _suits_winograd(device: torch.device, channels: int) -> bool:
    return device.type == "cpu" and not torch.is_autocast_enabled("cpu") and channels >= WINOGRAD_MIN_CHANNELS


class Convolution(nn.Conv2d):
    """Padded, and without bias. To change its weight after predicting, call `train` or `eval` again."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(inputs, outputs, 3, padding=1, bias=False)
        self._kernels: Tensor | None = None

    def train(self, mode: bool = True) -> Self:
        self._kernels = None
        return super().train(mode)

    def forward(self, x: Tensor) -> Tensor:
        min_size = WINOGRAD_MIN_TRAINING_SIZE if self.training else WINOGRAD_MIN_SIZE
        if len(x) > 1 or x.shape[-1] < min_size or not _suits_winograd(x.device, min(self.weight.shape[:2])):
            return super().forward(x)
        from knotbench.twodrna import winograd  # It needs numba, which a GPU node may lack.

        kernels = winograd.kernels_of(self.weight) if self._kernels is None else self._kernels
        self._kernels = None if self.training else kernels
        return winograd.convolve(x, self.weight, kernels)
