"""2dRNA's second stage: a U-Net over the pairwise sums h_i + h_j."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from knotbench.twodrna.convolution import Convolution
from knotbench.twodrna.maps import DEPTH, Maps

DROPOUT = 0.1
OUTPUT_BIAS = -4.0  # Pairs are rare, so start by predicting few.


def convolve_pairwise_sum(h: Tensor, weight: Tensor, maps: Maps) -> Tensor:
    """The padded 3 x 3 convolution of h_i + h_j, without building that (B, C, L, L) tensor.

    With v one at each base and zero beyond, the input is h_i v_j + v_i h_j. Convolving the first term gives,
    for each of the kernel's three columns, a 1-D convolution of h times a shifted v; likewise the second
    term by rows. So each output channel is a matrix of rank 6.
    """
    batch, size, channels = h.shape
    kernels = torch.stack([weight.permute(3, 0, 1, 2), weight.permute(2, 0, 1, 3)]).reshape(-1, channels, 3)
    lines = functional.conv1d(h.mT, kernels, padding=1)
    return maps.spread(lines.reshape(batch, 2, 3, len(weight), size).permute(1, 0, 4, 2, 3).contiguous())


class NormRelu(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.ones(channels))
        self.bias = nn.Parameter(torch.zeros(channels))

    def forward(self, x: Tensor, maps: Maps) -> Tensor:
        return maps.norm_relu(x, self.weight, self.bias)


class Block(nn.Module):
    """Two units of convolution, norm and ReLU."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.first = Convolution(inputs, outputs)
        self.first_norm = NormRelu(outputs)
        self.second = Convolution(outputs, outputs)
        self.second_norm = NormRelu(outputs)

    def forward(self, x: Tensor, maps: Maps) -> Tensor:
        return self.after_first(maps.convolve(self.first, x), maps)

    def after_first(self, convolved: Tensor, maps: Maps) -> Tensor:
        return self.second_norm(maps.convolve(self.second, self.first_norm(convolved, maps)), maps)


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

    def forward(self, h: Tensor, maps: Maps) -> Tensor:
        """Pair logits, laid out as `maps` says, from encodings (B, L, C) that are zero past each RNA."""
        x, skips = self.top.after_first(convolve_pairwise_sum(h, self.top.first.weight, maps), maps), []
        for block in self.down:
            skip, x = maps.pool(x)
            skips.append(skip)
            x = block(x, maps)

        x = self.dropout(x)
        for level in reversed(range(DEPTH)):
            weight, bias = self.grow[level].parameters()
            # The bias is added apart, since oneDNN is slow at its gradient.
            x = maps.join(skips.pop(), functional.conv_transpose2d(x, weight, stride=2), bias)
            x = self.up[level](x, maps)
        return maps.convolve(self.out, x)[:, 0]
