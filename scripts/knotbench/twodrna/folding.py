"""A thin convolution as a wider one, with neighbouring cells of a row taken for channels of one cell."""

import torch
from torch import Tensor, nn
from torch.nn import functional


def _regroup(image: Tensor, channels: int) -> Tensor:
    """The same channels-last memory, read with this many channels."""
    return image.permute(0, 2, 3, 1).reshape(1, image.shape[2], -1, channels).permute(0, 3, 1, 2)


def convolve_folded(layer: nn.Conv2d, x: Tensor, cells: int) -> Tensor:
    """`layer(x)`, for a layer that keeps the size and an image whose width is a multiple of `cells`."""
    outputs, inputs, size, _ = layer.weight.shape
    cell, tap = (torch.arange(count, device=x.device) for count in (cells, size))
    # By output cell, folded tap and input cell: the layer's own tap that links the two cells, if any does.
    links = (cells * (tap[:, None] - size // 2) + cell - cell[:, None, None] + size // 2)[..., None] == tap
    weight = torch.einsum("pfqx,ocyx->poyfqc", links.to(layer.weight), layer.weight)
    weight = weight.reshape(cells * outputs, size, size, cells * inputs).permute(0, 3, 1, 2)
    bias = None if layer.bias is None else layer.bias.repeat(cells)
    return _regroup(functional.conv2d(_regroup(x, cells * inputs), weight, bias, padding=size // 2), outputs)
