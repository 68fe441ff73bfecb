"""CUDA graphs, which launch a step's hundreds of kernels in one call."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor


class _Recording(NamedTuple):
    graph: torch.cuda.CUDAGraph
    inputs: list[Tensor]
    output: Tensor


class Graphed:
    """Runs `function` on GPU copies of host tensors, without waiting for the GPU.

    The first call with given shapes runs as usual and is then recorded, and later ones replay that. So the
    function must do the same work for the same shapes, and other tensors that it uses must stay in place.
    """

    def __init__(self, function: Callable[..., Tensor], device: torch.device) -> None:
        self.function, self.device = function, device
        self.recordings: dict[tuple[torch.Size, ...], _Recording] = {}
        self.memory = torch.cuda.graph_pool_handle()
        # cuBLAS has one workspace for each stream, which graphs that run side by side must not share.
        self.stream = torch.cuda.Stream()

    def __call__(self, *inputs: Tensor) -> Tensor:
        shapes = tuple(given.shape for given in inputs)
        if recording := self.recordings.get(shapes):
            for place, given in zip(recording.inputs, inputs, strict=True):
                place.copy_(given.pin_memory(), non_blocking=True)
            recording.graph.replay()
            return recording.output.clone()

        graph, places = torch.cuda.CUDAGraph(), [given.to(self.device) for given in inputs]
        result = self.function(*places)
        with torch.cuda.graph(graph, self.memory, self.stream):
            self.recordings[shapes] = _Recording(graph, places, self.function(*places))
        return result
