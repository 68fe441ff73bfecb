"""Learned corrections to Turner's scores, and the pair probabilities that follow from them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from knotbench.graftfold.energy import partition as role
from knotbench.graftfold.energy.partition import Array, Terms, expected_counts
from knotbench.graftfold.energy.turner import LONGEST_SPAN, turner_scores
from knotbench.graftfold.graph import LETTERS, TOKENS, pair_tokens
from knotbench.sparse import Sparse
from knotbench.structure import UNKNOWN, encode

FIRST_SOFTENING = 0.5
TABLE_SCALE, UNPAIRED_SCALE = 0.3, 0.1
"""Many entries add up in one score, so each moves more slowly than a whole loop's."""
FARTHEST_END = 6
_TABLE_STARTS = np.cumsum([TOKENS, int(2 * np.log2(LONGEST_SPAN)) + 1, FARTHEST_END + 1, *[LETTERS**3] * 2])
NUDGE = 1e-5


class Strands(NamedTuple):
    """RNAs end to end, with an unknown base after each. No pair joins two, so they fold independently."""

    length: int
    cells: Array
    tokens: Tensor
    """(E, 8): each pair's entries in the tables."""
    enclosed: Tensor
    """(E, LETTERS): how many of each letter a pair encloses."""
    turner: Terms


def _tokens(padded: Array, cells: Array) -> Array:
    """Beyond the graph's: a pair's span, its distance from the RNA's ends, and two letters within it."""
    (i, j), letters = cells.T, padded.astype(np.int64)
    own = [2 * np.log2(j - i), np.minimum(np.log2(i + len(padded) - 1 - j), FARTHEST_END)]
    for near, far, step in ((i, j, 1), (j, i, -1)):
        own.append(
            (letters[near + step] * LETTERS + letters[near + 2 * step]) * LETTERS + letters[far - step]
        )
    return np.hstack(
        [pair_tokens(letters, i, j), np.stack(own, axis=1).astype(np.int64) + _TABLE_STARTS[:-1]]
    )


def join(rnas: Sequence[tuple[str, Array]]) -> Strands:
    """Each RNA is given as its sequence, and the pairs that it may form."""
    padded = [(np.append(encode(sequence), np.uint8(UNKNOWN)), cells) for sequence, cells in rnas]
    starts = np.cumsum([0, *(len(own) for own, _ in padded[:-1])])
    codes = np.concatenate([own for own, _ in padded])
    cells = np.concatenate([own + start for (_, own), start in zip(rnas, starts, strict=True)])
    counts = np.eye(LETTERS, dtype=np.float32)[codes].cumsum(axis=0)
    return Strands(
        len(codes),
        cells,
        torch.from_numpy(np.concatenate([_tokens(*rna) for rna in padded])),
        torch.from_numpy(counts[cells[:, 1]] - counts[cells[:, 0]]),
        turner_scores(codes, cells),
    )


class _PairProbabilities(torch.autograd.Function):
    """Probabilities are first derivatives of the log partition function, and second derivatives are
    symmetric. So their gradient is how all counts move when the pairs' scores are nudged along it."""

    @staticmethod
    def forward(context: Any, cells: Array, *scores: Tensor) -> Tensor:
        context.cells, context.scores = cells, Terms(*(part.detach().double().numpy() for part in scores))
        context.counts = expected_counts(cells, context.scores)
        return torch.tensor(context.counts.roles[:, role.PAIRED], dtype=scores[0].dtype)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        direction = gradients[0].double().numpy()
        step, roles = NUDGE / np.abs(direction).max(initial=NUDGE), context.scores.roles.copy()
        roles[:, role.PAIRED] += step * direction
        moved = expected_counts(context.cells, context.scores._replace(roles=roles))
        changes = ((after - before) / step for after, before in zip(moved, context.counts, strict=True))
        return None, *(torch.from_numpy(change).to(gradients[0].dtype) for change in changes)


def _unpaired_roles() -> Tensor:
    """(4, ROLES): a loop's unpaired bases are those within its closing pair, less those of its branches."""
    signs = torch.zeros(4, role.ROLES)
    signs[0, role.HAIRPIN] = signs[1, [role.CLOSES_MULTI, role.CLOSES_LONG]] = 1
    signs[2, [role.CLOSES_WIDE, role.CLOSES_NARROW, *range(role.STACK + 1, role.ROLES)]] = 1
    signs[1, role.BRANCH] = signs[2, [role.IN_WIDE, role.IN_NARROW, role.IN_SMALL]] = -1
    signs[3, role.EXTERIOR] = -1
    return signs


_UNPAIRED_ROLES = _unpaired_roles()


class EnergyModel(nn.Module):
    """Untrained, it is Turner's model with its energies scaled by `softening`.

    Every parameter is a correction that starts at zero and adds to the scores, so weight decay pulls towards
    Turner's model, and models can be averaged. Hidden layers did no better on held-out families.
    """

    softening: Tensor

    def __init__(self, softening: float = FIRST_SOFTENING) -> None:
        super().__init__()
        self.register_buffer("softening", torch.tensor(softening))
        self.hardening = nn.Parameter(torch.zeros(()))
        self.tables = nn.Parameter(torch.zeros(_TABLE_STARTS[-1], role.ROLES))
        self.unpaired = nn.Parameter(torch.zeros(LETTERS, len(_UNPAIRED_ROLES)))
        self.loops = nn.Parameter(torch.zeros(role.SIDES, role.SIDES))
        self.helices = nn.Parameter(torch.zeros(role.HELIX_LENGTHS))

    def forward(self, strands: Strands) -> Tensor:
        """Each listed pair's probability."""
        roles = strands.enclosed @ (UNPAIRED_SCALE * self.unpaired @ _UNPAIRED_ROLES)
        for tokens in strands.tokens.T:
            roles = roles.add(self.tables.index_select(0, tokens), alpha=TABLE_SCALE)
        scores = (
            (self.softening + self.hardening) * torch.from_numpy(turner) + correction
            for turner, correction in zip(strands.turner, (roles, self.loops, self.helices), strict=True)
        )
        return _PairProbabilities.apply(strands.cells, *scores)

    def refine(self, sequence: str, turner: Sparse) -> Sparse:
        """This model's probabilities for the pairs that Turner's finds possible."""
        with torch.inference_mode():
            return Sparse.of(turner.cells, self(join([(sequence, turner.cells)])).numpy())
