"""Several RNAs' maps on one image, with zeros between them. Needs Triton, which comes with torch for CUDA."""

from math import gcd
from typing import Any

import torch
from torch import Tensor, nn
from torch.autograd import Function
from triton import next_power_of_2

from knotbench.twodrna import kernels
from knotbench.twodrna.folding import convolve_folded
from knotbench.twodrna.maps import Maps
from knotbench.twodrna.packing import TILE

VALUES_PER_WARP = 1024
SUMMED_PER_WARP = 4096  # Sums across warps are slow.
MAX_WARPS = 16
FULL_CHANNELS = 64
"""With fewer output channels, cuDNN's gradients are several times slower than they need be."""


def _image(like: Tensor, channels: int, height: int, width: int) -> Tensor:
    shape = (1, channels, height, width)
    return torch.empty(shape, dtype=like.dtype, device=like.device, memory_format=torch.channels_last)


def _sums(of: Tensor, *shape: int) -> Tensor:
    return of.new_zeros(shape, dtype=torch.promote_types(of.dtype, torch.float32))


def _dense(image: Tensor) -> Tensor:
    return image.contiguous(memory_format=torch.channels_last)


class Canvas(Maps):
    """`tiles` is as in `packing.Placed`, and `lengths` has one entry for each slot, zero if it is empty."""

    def __init__(self, tiles: Tensor, lengths: Tensor) -> None:
        self.tiles, self.lengths = tiles, lengths
        self.down, self.across, _ = tiles.shape
        # These broadcast to (down, TILE, across, TILE), which is the image cut into tiles.
        self.slot, top, left, length = tiles.long()[:, None, :, None].unbind(-1)
        steps = torch.arange(TILE, device=tiles.device)
        self.i, self.j = top + steps[:, None, None], left + steps
        self.inside = self._whole((self.i < length) & (self.j < length))

    def _whole(self, tiled: Tensor) -> Tensor:
        return tiled.reshape(1, self.down * TILE, self.across * TILE)

    def launch(self, kernel: Any, level: Tensor, *arguments: object, summing: bool = False) -> None:
        """Run the kernel on each tile of images that are shaped like `level`."""
        channels, side = level.shape[1], level.shape[3] // self.across
        block = next_power_of_2(channels)
        per_warp = SUMMED_PER_WARP if summing else VALUES_PER_WARP
        warps = min(max(side * side * block // per_warp, 1), MAX_WARPS)
        kernel[self.across, self.down](
            self.tiles, *arguments, side, channels, block, num_warps=warps, enable_fp_fusion=True
        )

    def spread(self, sides: Tensor) -> Tensor:
        return _Spread.apply(self, sides)

    def convolve(self, layer: nn.Conv2d, x: Tensor) -> Tensor:
        cells = gcd(max(FULL_CHANNELS // layer.out_channels, 1), x.shape[3] // self.across)
        return convolve_folded(layer, x, cells) if cells > 1 else layer(x)

    def norm_relu(self, x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        return _NormRelu.apply(self, _dense(x), weight, bias)

    def pool(self, x: Tensor) -> tuple[Tensor, Tensor]:
        return _Pool.apply(self, _dense(x))

    def join(self, skip: Tensor, grown: Tensor, bias: Tensor) -> Tensor:
        return _Join.apply(self, _dense(skip), _dense(grown), bias)

    def paired(self, partners: Tensor) -> Tensor:
        return self._whole(partners[self.slot, self.i] == self.j) & self.inside

    def real(self, x: Tensor) -> Tensor:
        return x * self.inside

    def mirror(self, x: Tensor) -> Tensor:
        shifts = ((self.j - self.i) * (x.shape[-1] - 1)).flatten()
        return x.flatten().gather(0, torch.arange(x.numel(), device=x.device) + shifts).view_as(x)

    def total(self, x: Tensor) -> Tensor:
        by_tile = x.reshape(self.down, TILE, self.across, TILE).sum((1, 3))
        return x.new_zeros(len(self.lengths)).index_add(0, self.slot.flatten(), by_tile.flatten())

    def areas(self) -> Tensor:
        return self.lengths.square().clamp(min=1)


class _Spread(Function):
    @staticmethod
    def forward(context: Any, canvas: Canvas, sides: Tensor) -> Tensor:
        context.canvas, context.shape = canvas, sides.shape
        out = _image(sides, sides.shape[-1], canvas.down * TILE, canvas.across * TILE)
        canvas.launch(kernels.spread, out, *sides, sides.shape[2], out, False, summing=True)
        return out

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[None, Tensor]:
        sides = _sums(gradient, *context.shape)
        arguments = *sides, sides.shape[2], _dense(gradient), True
        context.canvas.launch(kernels.spread, gradient, *arguments, summing=True)
        return None, sides


class _NormRelu(Function):
    @staticmethod
    def forward(context: Any, canvas: Canvas, x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        sums, out = _sums(x, len(canvas.lengths), 2, len(weight)), torch.empty_like(x)
        canvas.launch(kernels.moments, x, x, sums, summing=True)
        canvas.launch(kernels.norm_relu, x, x, sums, weight, bias, out)
        context.canvas = canvas
        context.save_for_backward(x, sums, weight, bias)
        return out

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[None, Tensor, Tensor, Tensor]:
        x, sums, weight, bias = context.saved_tensors
        totals, out = torch.zeros_like(sums), torch.empty_like(x)
        arguments = x, sums, weight, bias, _dense(gradient), totals
        context.canvas.launch(kernels.norm_relu_backward, x, *arguments, None, summing=True)
        context.canvas.launch(kernels.norm_relu_backward, x, *arguments, out)
        of_bias, of_weight = totals.sum(0)
        return None, out, of_weight, of_bias


class _Pool(Function):
    @staticmethod
    def forward(context: Any, canvas: Canvas, x: Tensor) -> tuple[Tensor, Tensor]:
        out = _image(x, x.shape[1], x.shape[2] // 2, x.shape[3] // 2)
        canvas.launch(kernels.pool, out, x, None, None, out)
        context.canvas = canvas
        context.save_for_backward(x)
        return x, out

    @staticmethod
    def backward(context: Any, joined: Tensor, gradient: Tensor) -> tuple[None, Tensor]:
        (x,) = context.saved_tensors
        assert joined.stride(3) == 2 * x.shape[1], "the skip's gradient must be the slice that _Join gives"
        out = torch.empty_like(x)
        context.canvas.launch(kernels.pool, gradient, x, _dense(gradient), joined, out)
        return None, out


class _Join(Function):
    @staticmethod
    def forward(context: Any, canvas: Canvas, skip: Tensor, grown: Tensor, bias: Tensor) -> Tensor:
        out = _image(skip, 2 * len(bias), *skip.shape[2:])
        canvas.launch(kernels.join, skip, skip, grown, bias, out)
        context.canvas = canvas
        return out

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[None, Tensor, Tensor, Tensor]:
        gradient, channels = _dense(gradient), gradient.shape[1] // 2
        grown = _image(gradient, channels, *gradient.shape[2:])
        totals = _sums(gradient, len(context.canvas.lengths), channels)
        context.canvas.launch(kernels.join_backward, grown, gradient, grown, totals)
        return None, gradient[:, :channels], grown, totals.sum(0)
