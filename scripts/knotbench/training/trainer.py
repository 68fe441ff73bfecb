"""The training loop, for any model: seeded, checkpointed every epoch, resumable."""

import logging
import time
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol, SupportsFloat

import numpy as np
import torch
from torch import nn

from knotbench.progress import with_progress
from knotbench.training.checkpoint import Checkpoint, Epoch, Progress
from knotbench.training.weights import snapshot

log = logging.getLogger(__name__)


class Task(Protocol):
    """A network with its training data. All randomness must come from torch's generator."""

    @property
    def network(self) -> nn.Module: ...

    def __len__(self) -> int:
        """Examples in one epoch."""

    def backward(self, batch: Sequence[int]) -> SupportsFloat:
        """Add these examples' gradients to the network. Their mean loss is read when the epoch ends."""

    def validate(self) -> float:
        """A score on held-out data, higher being better."""


@dataclass(frozen=True)
class Schedule:
    """Adam's settings. `linear` decay warms up, holds and falls to zero; `steps` is x0.99 per 100 steps."""

    epochs: int
    batch: int
    rate: float
    decay: Literal["none", "linear", "steps"] = "none"
    weight_decay: float = 0.0
    beta2: float = 0.999
    clip: float | None = None
    keep: Literal["best", "last"] = "best"

    def rate_at(self, step: int, steps: int) -> float:
        if self.decay == "linear":
            return self.rate * min((step + 1) / (0.03 * steps), 1.0, (1 - step / steps) / 0.6)
        return self.rate * 0.99 ** (step // 100) if self.decay == "steps" else self.rate


def _run_epoch(
    task: Task, optimiser: torch.optim.Optimizer, schedule: Schedule, epoch: int, name: str
) -> Generator[None, None, float]:
    batches = torch.randperm(len(task)).split(schedule.batch)
    losses = []
    task.network.train()
    for step, batch in enumerate(with_progress(batches, f"{name}: epoch {epoch + 1}, batches")):
        optimiser.param_groups[0]["lr"] = schedule.rate_at(
            epoch * len(batches) + step, schedule.epochs * len(batches)
        )
        optimiser.zero_grad()
        losses.append(task.backward(batch.tolist()))
        if schedule.clip:
            nn.utils.clip_grad_norm_(task.network.parameters(), schedule.clip)
        optimiser.step()
        yield
    return float(np.mean([float(loss) for loss in losses]))


def training_steps(
    build: Callable[[], Task],
    schedule: Schedule,
    seed: int,
    name: str,
    checkpoint: Path | None = None,
    fingerprint: str = "",
) -> Generator[None, None, Progress]:
    """Train the task that `build` makes, pausing after each step. The result has the weights and the curve.

    A checkpoint is resumed only if it was written under the same `fingerprint` of settings and data.
    """
    torch.manual_seed(seed)
    torch.set_flush_denormal(True)  # Denormal gradients slow a CPU several times over.
    task = build()
    optimiser = torch.optim.AdamW(
        task.network.parameters(),
        schedule.rate,
        betas=(0.9, schedule.beta2),
        weight_decay=schedule.weight_decay,
        fused=True,
    )
    store = Checkpoint(checkpoint, fingerprint, task.network, optimiser) if checkpoint else None
    progress = store.restore() if store else Progress()
    if progress.curve:
        log.info("%s: resuming after epoch %d", name, len(progress.curve))

    for epoch in range(len(progress.curve), schedule.epochs):
        start = time.monotonic()
        loss = yield from _run_epoch(task, optimiser, schedule, epoch, name)
        if not np.isfinite(loss):
            raise FloatingPointError(f"{name}: the loss diverged in epoch {epoch + 1}; lower the rate")
        task.network.eval()
        with torch.no_grad():
            validation = task.validate()
        if schedule.keep == "last" or all(validation >= past.validation for past in progress.curve):
            progress.weights = snapshot(task.network)
        progress.curve.append(Epoch(epoch + 1, loss, validation, round(time.monotonic() - start, 1)))
        if store:
            store.save(progress)
        log.info("%s: epoch %d, loss %.4f, validation %.4f, %.0f s", name, *progress.curve[-1])
    return progress


def train(build: Callable[[], Task], schedule: Schedule, seed: int, name: str) -> Progress:
    """The same in one go, with no checkpoints."""
    steps = training_steps(build, schedule, seed, name)
    while True:
        try:
            next(steps)
        except StopIteration as end:
            return end.value
