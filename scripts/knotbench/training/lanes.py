"""Several trainings in one process. On a GPU, one's small kernels then run beside another's large ones."""

from collections import deque
from collections.abc import Iterable, Iterator

import torch

from knotbench.training.device import best_device

MAX_LANES = 16
"""torch has 32 streams, and a lane needs two of its own."""


class _Lane:
    """A training with its own random state, and on a GPU its own stream."""

    def __init__(self, steps: Iterator[None]) -> None:
        self.steps, self.random = steps, torch.get_rng_state()
        self.stream = torch.cuda.Stream() if best_device().type == "cuda" else None
        if self.stream:
            torch.cuda.init()  # There are no generators before this.
            self.generator = torch.cuda.default_generators[self.stream.device_index]
            self.gpu_random = self.generator.clone_state()

    def advance(self) -> bool:
        """Take a step, if there is one left."""
        torch.set_rng_state(self.random)
        if self.stream:
            self.generator.graphsafe_set_state(self.gpu_random)
        with torch.cuda.stream(self.stream):
            going = next(self.steps, self) is None
        self.random = torch.get_rng_state()
        return going


def side_by_side(trainings: Iterable[Iterator[None]]) -> None:
    """Take a step of each in turn until all end. Each draws the random numbers that it would alone."""
    lanes = deque(map(_Lane, trainings))
    while lanes:
        lane = lanes.popleft()
        if lane.advance():
            lanes.append(lane)
