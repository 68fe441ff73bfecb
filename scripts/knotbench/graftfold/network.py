"""The graph networks that turn a batch of candidate pairs into pair probabilities."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from knotbench.graftfold import graph
from knotbench.graftfold.batch import REACH, Batch
from knotbench.graftfold.energy.network import EnergyModel

HEADS = 8
LOGIT_LIMIT = 30.0
RELATIVE_MERIT, CLOSE_RELATIVE_MERIT = 14.5, 17.0
"""Merits at which the best template is as likely as not to be a relative, and a close one."""
BROAD_FAMILIES = 100
MOST_SPECIALIST = 0.7
BROAD_ENERGY_SHARE, NARROW_ENERGY_SHARE = 0.3, 0.85
"""The energy model's share for an RNA with no relative, after broad training and after narrow."""


def _summed(values: Tensor, index: Tensor, count: int) -> Tensor:
    return values.new_zeros(count, *values.shape[1:]).index_add_(0, index, values)


def _rows(values: Tensor, index: Tensor) -> Tensor:
    return values.index_select(0, index)  # Its gradient is several times faster than that of values[index].


class Choices(NamedTuple):
    """Log-probabilities that each candidate's i, and its j, choose it; and that each base stays unpaired."""

    by_i: Tensor
    by_j: Tensor
    unpaired: Tensor

    def probabilities(self) -> Tensor:
        return (self.by_i.exp() + self.by_j.exp()) / 2


class Ballot(nn.Module):
    """Votes under learned weights: several heads each choose among the templates, or abstain."""

    def __init__(self, width: int, base_width: int) -> None:
        super().__init__()
        self.judge = nn.Sequential(
            nn.Linear(graph.TEMPLATE_FEATURES, 32), nn.ReLU(), nn.Linear(32, 2 * HEADS)
        )
        self.local = nn.Linear(graph.BALLOT_FEATURES, HEADS)
        self.to_pairs = nn.Linear(HEADS, width, bias=False)
        self.to_bases = nn.Linear(HEADS, base_width, bias=False)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        rnas, owner = len(batch.lengths), batch.rna_of_template
        preference, belief = self.judge(batch.templates).chunk(2, dim=1)
        weights = (preference + 2 * batch.templates[:, :1]).clamp(max=LOGIT_LIMIT).exp()
        weights = weights / _rows(_summed(weights, owner, rnas) + 0.1, owner)
        credible = torch.sigmoid(_rows(belief, batch.ballot_template) + self.local(batch.ballot_features))
        votes = _summed(_rows(weights, batch.ballot_template) * credible, batch.ballot_pair, len(batch.pairs))
        overall = self.to_bases(_summed(weights * belief, owner, rnas))
        return self.to_pairs(3 * votes), _rows(overall, batch.rna_of_base)


class Round(nn.Module):
    """Candidates tell their bases, bases their neighbours, and both tell the candidates of a helix."""

    def __init__(self, width: int, base_width: int) -> None:
        super().__init__()
        self.gate = nn.Linear(width, 1)
        self.gather = nn.Linear(2 * width, base_width)
        self.along = nn.Linear((2 * REACH + 1) * base_width, base_width)
        self.whole = nn.Linear(base_width, base_width)
        self.from_i, self.from_j = nn.Linear(base_width, width), nn.Linear(base_width, width, bias=False)
        self.own, self.inner, self.outer = (nn.Linear(width, width, bias=False) for _ in range(3))
        self.update = nn.Linear(width, width)

    def forward(self, pairs: Tensor, bases: Tensor, prior: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        count = len(bases)
        normal = functional.layer_norm(pairs, pairs.shape[1:])
        message = normal * torch.sigmoid(self.gate(normal) + prior - 1)
        heard = self.gather(
            torch.cat([_summed(message, batch.i, count), _summed(message, batch.j, count)], 1)
        )
        heard = functional.layer_norm(bases + heard, bases.shape[1:]).relu() * batch.is_base
        padded = functional.pad(heard, (0, 0, REACH, REACH))
        window = torch.cat([padded[shift : shift + count] for shift in range(2 * REACH + 1)], dim=1)
        mean = _summed(heard, batch.rna_of_base, len(batch.lengths)) / batch.lengths[:, None]
        bases = bases + self.along(window) + _rows(self.whole(mean), batch.rna_of_base)

        active = bases.relu()
        ends = _rows(self.from_i(active), batch.i) + _rows(self.from_j(active), batch.j)
        helix = self.inner(normal.roll(-1, 0) * batch.stacks) + self.outer((normal * batch.stacks).roll(1, 0))
        return pairs + self.update((self.own(normal) + helix + ends).relu()), bases


class Expert(nn.Module):
    """One softmax per base, over its candidates and staying unpaired. A `general` one sees no motifs."""

    def __init__(self, width: int, base_width: int, rounds: int, general: bool) -> None:
        super().__init__()
        self.pair_input = nn.Linear(graph.GENERAL_PAIR_FEATURES if general else graph.PAIR_FEATURES, width)
        self.base_input = nn.Linear(
            graph.GENERAL_BASE_FEATURES if general else graph.BASE_FEATURES, base_width
        )
        self.token_count = graph.GENERAL_TOKENS if general else None
        self.tokens = nn.Parameter(0.03 * torch.randn(graph.LETTERS**2 if general else graph.TOKENS, width))
        self.ballot = Ballot(width, base_width)
        self.rounds = nn.ModuleList(Round(width, base_width) for _ in range(rounds))
        self.paired, self.unpaired = nn.Linear(width, 1), nn.Linear(base_width, 1)

    def forward(self, batch: Batch) -> Choices:
        pairs, bases = self.ballot(batch)
        pairs = pairs + self.pair_input(batch.pairs[:, : self.pair_input.in_features])
        bases = bases + self.base_input(batch.bases[:, : self.base_input.in_features])
        for tokens in batch.tokens.T[: self.token_count]:
            pairs = pairs + _rows(self.tokens, tokens)
        # Untrained, the network already leans to what thermodynamics and trusted templates say.
        prior = (batch.pairs[:, :2].sum(dim=1, keepdim=True) + 0.003).log() / 2
        for step in self.rounds:
            pairs, bases = step(pairs, bases, prior, batch)
        paired = (self.paired(pairs) + prior)[:, 0].clamp(-LOGIT_LIMIT, LOGIT_LIMIT)
        unpaired = self.unpaired(bases)[:, 0].clamp(-LOGIT_LIMIT, LOGIT_LIMIT)
        odds = paired.exp()
        total = unpaired.exp().index_add(0, batch.i, odds).index_add(0, batch.j, odds).log()
        return Choices(paired - _rows(total, batch.i), paired - _rows(total, batch.j), unpaired - total)


class Panel(nn.Module):
    """A specialist, a generalist and the energy model, mixed by how far each can be believed for this RNA.

    A specialist that has met only a few families folds every stranger into one of them. So without a close
    template it counts only as far as its training was broad, and the energy model makes up the rest.
    """

    breadth: Tensor

    def __init__(self, width: int, rounds: int, families: int = 0) -> None:
        super().__init__()
        self.energy = EnergyModel().requires_grad_(False)  # It is trained first, and makes the graphs.
        self.specialist = Expert(width, width, rounds, general=False)
        self.generalist = Expert(16, 8, 3, general=True)
        self.register_buffer("breadth", torch.tensor(families / (families + BROAD_FAMILIES)))

    def forward(self, batch: Batch) -> Tensor:
        """Each candidate's probability."""
        merit, narrowness = batch.merits[batch.rna_of_base[batch.i]], 1 - self.breadth
        specialist = MOST_SPECIALIST * (1 - narrowness * torch.sigmoid(CLOSE_RELATIVE_MERIT - merit))
        for_strangers = BROAD_ENERGY_SHARE * self.breadth + NARROW_ENERGY_SHARE * narrowness
        energy = for_strangers * torch.sigmoid(RELATIVE_MERIT - merit)
        learned = torch.lerp(
            self.generalist(batch).probabilities(), self.specialist(batch).probabilities(), specialist
        )
        return torch.lerp(learned, batch.pairs[:, 0], energy)
