"""2dRNA's second stage: a U-Net over the pairwise sums h_i + h_j."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from knotbench.twodrna.convolution import Convolution

DEPTH = 4
DROPOUT = 0.1
EPSILON = 1e-5
OUTPUT_BIAS = -4.0  # Pairs are rare, so start by predicting few.


def line_mask(lengths: Tensor, size: int) -> Tensor:
    """(B, size), true within each row's length."""
    return torch.arange(size, device=lengths.device) < lengths[:, None]


def square_mask(lengths: Tensor | None, size: int) -> Tensor | None:
    """(B, 1, size, size), or None for a single unpadded RNA."""
    if lengths is None:
        return None
    line = line_mask(lengths, size)
    return line[:, None, :, None] & line[:, None, None, :]


def _masked(x: Tensor, mask: Tensor | None) -> Tensor:
    return x if mask is None else x * mask


def convolve_pairwise_sum(h: Tensor, line: Tensor, weight: Tensor) -> Tensor:
    """The padded 3 x 3 convolution of h_i + h_j, without building that (B, C, L, L) tensor.

    With v the mask, the input is h_i v_j + v_i h_j. Convolving the first term gives, for each of
    the kernel's three columns, a 1-D convolution of h times a shifted v; likewise the second term
    by rows. So each output channel is a matrix of rank 6. `h` is (B, L, C) and `line` is (B, L).
    """
    batch, size, channels = h.shape
    width = len(weight)
    kernels = torch.stack([weight.permute(3, 0, 1, 2), weight.permute(2, 0, 1, 3)]).reshape(-1, channels, 3)
    lines = functional.conv1d((h * line[..., None]).mT, kernels, padding=1)
    sides = lines.reshape(batch, 2, 3, width, size).permute(1, 0, 4, 2, 3).contiguous()
    shifted = functional.pad(line.to(lines.dtype), (1, 1)).unfold(1, 3, 1)[:, None]
    # Both terms come out channels-last. Moving a whole map's channels would take longer than the products.
    by_rows, by_columns = (shifted @ side for side in sides)
    return (by_rows + by_columns.transpose(1, 2)).permute(0, 3, 1, 2)


def _grow(layer: nn.Module, x: Tensor) -> Tensor:
    """The transposed convolution, with its bias added apart: oneDNN is slow at that one's gradient."""
    grown = functional.conv_transpose2d(x, layer.get_parameter("weight"), stride=2)
    return grown.add_(layer.get_parameter("bias").to(grown.dtype)[:, None, None])


class NormRelu(nn.Module):
    """Instance norm over the real cells, then ReLU. Padding comes out as zero."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.ones(channels))
        self.bias = nn.Parameter(torch.zeros(channels))

    def forward(self, x: Tensor, mask: Tensor | None) -> Tensor:
        if mask is None:
            # Batch norm of one RNA is instance norm, and it alone has a fast channels-last kernel.
            assert len(x) == 1
            return functional.batch_norm(x, None, None, self.weight, self.bias, True, eps=EPSILON).relu_()
        cells = mask.sum((2, 3), keepdim=True)
        full = x.to(self.weight.dtype) * mask
        centred = (full - full.sum((2, 3), keepdim=True) / cells) * mask
        scale = torch.rsqrt(centred.square().sum((2, 3), keepdim=True) / cells + EPSILON)
        normed = centred * (scale * self.weight[:, None, None]) + self.bias[:, None, None]
        return (normed.relu() * mask).to(x.dtype)


class Block(nn.Module):
    """Two units of convolution, norm and ReLU."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.first = Convolution(inputs, outputs)
        self.first_norm = NormRelu(outputs)
        self.second = Convolution(outputs, outputs)
        self.second_norm = NormRelu(outputs)

    def forward(self, x: Tensor, mask: Tensor | None) -> Tensor:
        return self.after_first(self.first(x), mask)

    def after_first(self, convolved: Tensor, mask: Tensor | None) -> Tensor:
        return self.second_norm(self.second(self.first_norm(convolved, mask)), mask)


class UNet(nn.Module):
    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        widths = [width << level for level in range(DEPTH + 1)]
        self.top = Block(inputs, width)
        self.down = nn.ModuleList(Block(a, b) for a, b in pairwise(widths))
        self.dropout = nn.Dropout(DROPOUT)
        self.grow = nn.ModuleList(nn.ConvTranspose2d(2 * c, c, 2, stride=2) for c in widths[:-1])
        self.up = nn.ModuleList(Block(2 * c, c) for c in widths[:-1])
        self.out = nn.Conv2d(width, 1, 1)
        nn.init.constant_(self.out.get_parameter("bias"), OUTPUT_BIAS)

    def forward(self, h: Tensor, lengths: Tensor | None = None) -> Tensor:
        """Pair logits (B, L, L) from encodings (B, L, C). Only one unpadded row needs no `lengths`."""
        size = h.shape[1]
        sizes = [None if lengths is None else lengths >> level for level in range(DEPTH + 1)]
        masks = [square_mask(valid, size >> level) for level, valid in enumerate(sizes)]
        line = torch.ones_like(h[..., 0]) if lengths is None else line_mask(lengths, size)

        skips = [self.top.after_first(convolve_pairwise_sum(h, line, self.top.first.weight), masks[0])]
        for block, mask in zip(self.down, masks[1:], strict=True):
            skips.append(block(_masked(functional.max_pool2d(skips[-1], 2), mask), mask))

        x = self.dropout(skips.pop())
        for level in reversed(range(DEPTH)):
            x, below = _grow(self.grow[level], x), sizes[level + 1]
            # Pooling dropped the last row and column of an odd size; they come back as zeros.
            x = _masked(x, square_mask(None if below is None else 2 * below, x.shape[-1]))
            if skips[-1].shape[-1] > x.shape[-1]:
                x = functional.pad(x, (0, 1, 0, 1))
            x = torch.cat([skips.pop(), x], 1)
            x = self.up[level](x, masks[level])
        return self.out(x)[:, 0]
