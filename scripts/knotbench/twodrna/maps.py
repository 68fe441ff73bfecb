"""How L x L maps lie in memory. The U-Net and its loss are written once, over this interface."""

from dataclasses import dataclass
from typing import Protocol

import torch
from torch import Tensor, nn
from torch.nn import functional

DEPTH = 4
EPSILON = 1e-5


class Maps(Protocol):
    """The maps of some RNAs as one channels-last image (1, C, H, W), or (1, H, W) for logits."""

    def spread(self, sides: Tensor) -> Tensor:
        """From (2, B, L, 3, C): cell (i, j) sums sides[0, :, i, k] over the k for which base j + k - 1
        exists, and sides[1, :, j, k] likewise by i."""

    def convolve(self, layer: nn.Conv2d, x: Tensor) -> Tensor:
        """With a layer that keeps the size. What comes out beyond the maps has no meaning."""

    def norm_relu(self, x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        """Instance norm of each RNA's map, then ReLU."""

    def pool(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """x itself, for `join`, and its 2 x 2 maxima. An odd size loses its last row and column."""

    def join(self, skip: Tensor, grown: Tensor, bias: Tensor) -> Tensor:
        """The channels of `skip` and of `grown` + `bias`, in which what pooling lost is zeros."""

    def paired(self, partners: Tensor) -> Tensor:
        """From each base's partner (B, L), whether each cell is a pair."""

    def real(self, x: Tensor) -> Tensor:
        """With zeros outside the RNAs' maps."""

    def mirror(self, x: Tensor) -> Tensor:
        """With each RNA's map transposed."""

    def total(self, x: Tensor) -> Tensor:
        """Each RNA's sum (B,) of something that is zero outside the maps."""

    def areas(self) -> Tensor | int:
        """Each RNA's number of cells."""


@dataclass(frozen=True)
class Alone(Maps):
    """One RNA with no padding, which would waste a CPU's time."""

    length: int

    def spread(self, sides: Tensor) -> Tensor:
        shifted = functional.pad(sides.new_ones(1, self.length), (1, 1)).unfold(1, 3, 1)[:, None]
        # Both terms come out channels-last. Moving a map's channels would take longer than the products.
        by_rows, by_columns = (shifted @ side for side in sides)
        return (by_rows + by_columns.transpose(1, 2)).permute(0, 3, 1, 2)

    def convolve(self, layer: nn.Conv2d, x: Tensor) -> Tensor:
        return layer(x)

    def norm_relu(self, x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        # Batch norm of one RNA is instance norm, and it alone has a fast channels-last kernel.
        return functional.batch_norm(x, None, None, weight, bias, True, eps=EPSILON).relu_()

    def pool(self, x: Tensor) -> tuple[Tensor, Tensor]:
        return x, functional.max_pool2d(x, 2)

    def join(self, skip: Tensor, grown: Tensor, bias: Tensor) -> Tensor:
        grown = grown.add_(bias.to(grown.dtype)[:, None, None])
        if skip.shape[-1] > grown.shape[-1]:
            grown = functional.pad(grown, (0, 1, 0, 1))
        return torch.cat([skip, grown], 1)

    def paired(self, partners: Tensor) -> Tensor:
        return partners[..., None] == torch.arange(self.length, device=partners.device)

    def real(self, x: Tensor) -> Tensor:
        return x

    def mirror(self, x: Tensor) -> Tensor:
        return x.mT

    def total(self, x: Tensor) -> Tensor:
        return x.sum((1, 2))

    def areas(self) -> int:
        return self.length**2
