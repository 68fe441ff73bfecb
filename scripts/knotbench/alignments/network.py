"""Covnet: rounds of message passing between candidate column pairs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import pad, silu

from knotbench.alignments.alignment import Float32s
from knotbench.alignments.context import CONTEXT_FEATURES, surroundings
from knotbench.alignments.features import COLUMN_FEATURES, PAIR_FEATURES, Graph
from knotbench.files import Arrays
from knotbench.training.weights import restore

WINDOW = 3
"""Columns seen on each side of a column. As many blank ones part the alignments of a batch."""
COLUMN_WIDTH = 12
PRIOR = -2.0
"""About the log-odds that a candidate is a pair."""


class Batch(NamedTuple):
    """Graphs laid end to end. A missing `stacked` neighbour is the row after the last candidate."""

    cells: Tensor
    pair_features: Tensor
    column_features: Tensor
    stacked: Tensor
    owner: Tensor
    ends: Tensor

    @classmethod
    def of(cls, graphs: Sequence[Graph]) -> Batch:
        sizes = [len(graph.cells) for graph in graphs]
        ends = np.cumsum(sizes)
        widths = np.array([len(graph.columns) + WINDOW for graph in graphs])
        owner = np.repeat(np.arange(len(graphs)), sizes)
        stacked = np.concatenate([graph.stacked for graph in graphs])
        blank = np.zeros((WINDOW, COLUMN_FEATURES), np.float32)
        arrays = (
            np.concatenate([graph.cells for graph in graphs]) + (np.cumsum(widths) - widths)[owner, None],
            np.concatenate([graph.pair_features for graph in graphs]),
            np.concatenate([part for graph in graphs for part in (graph.column_features, blank)]),
            np.where(stacked < 0, ends[-1], stacked + (ends - sizes)[owner, None]),
            owner,
            ends,
        )
        return cls(*map(torch.from_numpy, arrays))


def _both(rows: Tensor, index: Tensor) -> Tensor:
    """The rows at both columns of `index` (n, 2), side by side."""
    return rows.index_select(0, index.flatten()).view(len(index), 2 * rows.shape[1])


def _windows(columns: Tensor) -> Tensor:
    return pad(columns, (0, 0, WINDOW, WINDOW)).unfold(0, 2 * WINDOW + 1, 1).flatten(1)


class Round(nn.Module):
    """Revises each candidate from its stacked neighbours, its rivals and the structure believed so far."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.columns = nn.Linear(2 * (2 * WINDOW + 1), COLUMN_WIDTH)
        self.whole = nn.Linear(width, width, bias=False)
        self.mix = nn.Linear(3 * width + 2 * COLUMN_WIDTH + CONTEXT_FEATURES + 3, width)
        self.out = nn.Linear(width, width)
        self.dropout = nn.Dropout(dropout)

    def forward(self, hidden: Tensor, logits: Tensor, batch: Batch) -> Tensor:
        state, belief = self.norm(hidden), logits.sigmoid()[:, None]
        blank = torch.zeros(len(batch.column_features), 1)
        sides = torch.cat([blank.index_add(0, end, belief) for end in batch.cells.T], 1)
        rivals = _both(sides.sum(1, keepdim=True), batch.cells) - belief
        context = surroundings(batch.cells.numpy(), belief.detach().numpy()[:, 0], batch.ends.numpy())
        inputs = [
            state,
            _both(pad(state, (0, 0, 0, 1)), batch.stacked),
            _both(silu(self.columns(_windows(sides))), batch.cells),
            torch.from_numpy(context),
            2 * rivals,
            2 * belief,
        ]
        # What a typical pair looks like here tells how much evidence this alignment can give.
        blank = torch.zeros(len(batch.ends), 1)
        typical = blank.expand(-1, state.shape[1]).index_add(0, batch.owner, state * belief)
        typical = self.whole(typical / (1 + blank.index_add(0, batch.owner, belief)))
        mixed = silu(self.mix(torch.cat(inputs, 1)) + typical.index_select(0, batch.owner))
        return hidden + self.out(self.dropout(mixed))


class Covnet(nn.Module):
    def __init__(self, width: int, rounds: int, dropout: float = 0) -> None:
        super().__init__()
        self.columns = nn.Linear(COLUMN_FEATURES * (2 * WINDOW + 1), COLUMN_WIDTH)
        self.embed = nn.Sequential(
            nn.Linear(PAIR_FEATURES + 2 * COLUMN_WIDTH, width),
            nn.SiLU(),
            nn.Dropout(dropout),
            nn.Linear(width, width),
        )
        self.rounds = nn.ModuleList(Round(width, dropout) for _ in range(rounds))
        self.heads = nn.ModuleList(nn.Linear(width, 1) for _ in range(rounds + 1))

    def forward(self, batch: Batch) -> Tensor:
        """Logits (rounds + 1, candidates): the first guess, then each revision."""
        columns = silu(self.columns(_windows(batch.column_features)))
        hidden = self.embed(torch.cat([batch.pair_features, _both(columns, batch.cells)], 1))
        logits = [self.heads[0](hidden)[:, 0] + PRIOR]
        for revise, head in zip(self.rounds, self.heads[1:], strict=True):
            hidden = revise(hidden, logits[-1], batch)
            logits.append(head(hidden)[:, 0] + PRIOR)
        return torch.stack(logits)


class Ensemble:
    """Trained networks of one shape."""

    def __init__(self, members: Sequence[Arrays], width: int, rounds: int) -> None:
        self.networks = [Covnet(width, rounds).eval() for _ in members]
        for network, weights in zip(self.networks, members, strict=True):
            restore(network, weights)

    @torch.no_grad()
    def probabilities(self, graph: Graph) -> Float32s:
        batch = Batch.of([graph])
        return torch.stack([network(batch)[-1].sigmoid() for network in self.networks]).mean(0).numpy()
