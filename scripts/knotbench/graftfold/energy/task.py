"""Training of the energy model, so that the graph networks learn how far to trust it on a stranger."""

from collections import Counter
from collections.abc import Container, Mapping, Sequence
from functools import partial

import numpy as np
import torch

from knotbench.graftfold.decode import decode
from knotbench.graftfold.energy.network import EnergyModel, join
from knotbench.graftfold.energy.turner import turner_probabilities
from knotbench.graftfold.labels import LOSS_FLOOR, completeness, is_true
from knotbench.progress import with_progress
from knotbench.scoring import score
from knotbench.sparse import Sparse
from knotbench.structure import Rna
from knotbench.training.trainer import Schedule, train

MEMBERS = 3
LONGEST_TRAINED = 500
MOST_DRAWS, DRAWS_PER_RNA, MOST_VALIDATED = 6_000, 2, 100
RATE, BATCH = 0.008, 8
LEAST_DECAY, NARROW_DECAY = 0.3, 6.0
"""Weight decay is the first, plus the second over the number of families: a few are soon learnt by heart."""


class EnergyTask:
    def __init__(
        self, network: EnergyModel, rnas: Sequence[Rna], held_out: Sequence[Rna], turner: Mapping[str, Sparse]
    ) -> None:
        self.network, self.rnas, self.turner = network, rnas, turner
        self.validation = held_out[:: len(held_out) // MOST_VALIDATED + 1]
        sizes = Counter(rna.group for rna in rnas)
        odds = [completeness(rna) ** 2 / (len(rna.sequence) * sizes[rna.group]) ** 0.5 for rna in rnas]
        self.odds = torch.tensor(odds, dtype=torch.float64)

    def __len__(self) -> int:
        return min(MOST_DRAWS, DRAWS_PER_RNA * len(self.rnas))

    def backward(self, batch: Sequence[int]) -> float:
        """Cross-entropy per base, as for the graph networks."""
        rnas = [self.rnas[draw] for draw in torch.multinomial(self.odds, len(batch), True).tolist()]
        strands = join([(rna.sequence, self.turner[rna.sequence].cells) for rna in rnas])
        true = np.concatenate([is_true(rna, self.turner[rna.sequence].cells) for rna in rnas])
        ends, probabilities = torch.from_numpy(strands.cells).T, self.network(strands)
        right = torch.ones(strands.length)
        for end in ends:
            right = right.index_add(0, end, -probabilities)
        for end in ends:
            right = right.index_put((end[true],), probabilities[true])
        loss = -(right + LOSS_FLOOR).log().mean()
        loss.backward()
        return loss.item()

    def validate(self) -> float:
        """F1 on the families left out, for the log. Nothing is chosen by it."""
        folded = [decode(self.network.refine(r.sequence, self.turner[r.sequence])) for r in self.validation]
        return score(self.validation, folded)["f1"] if folded else float("nan")


def _fit(
    rnas: Sequence[Rna], left_out: Container[str], turner: Mapping[str, Sparse], seed: int
) -> EnergyModel:
    """With nothing to learn from, the model stays Turner's."""
    network = EnergyModel()
    held_out = [rna for rna in rnas if rna.group in left_out]
    if usable := [rna for rna in rnas if rna.group not in left_out and len(rna.sequence) <= LONGEST_TRAINED]:
        decay = LEAST_DECAY + NARROW_DECAY / len({rna.group for rna in usable})
        schedule = Schedule(1, BATCH, RATE, "linear", weight_decay=decay, beta2=0.98, clip=1.0, keep="last")
        train(partial(EnergyTask, network, usable, held_out, turner), schedule, seed, name="energy model")
    return network


def cross_fit(network: EnergyModel, rnas: Sequence[Rna]) -> dict[str, Sparse]:
    """Make `network` the mean of several models, each trained without some of the families.

    Returns each sequence's pair probabilities under the model that was kept from its family.
    """
    distinct = dict.fromkeys(rna.sequence for rna in rnas)
    turner = {
        sequence: turner_probabilities(sequence) for sequence in with_progress(distinct, "Turner's model")
    }
    by_size = [group for group, _ in Counter(rna.group for rna in rnas).most_common()]
    left_out_of = {group: rank % MEMBERS for rank, group in enumerate(by_size)}
    members = [
        _fit(rnas, set(by_size[member::MEMBERS]), turner, seed)
        for member, seed in enumerate(torch.randint(2**31, (MEMBERS,)).tolist())
    ]
    states = [member.state_dict() for member in members]
    network.load_state_dict({name: sum(state[name] for state in states) / MEMBERS for name in states[0]})
    return {
        rna.sequence: members[left_out_of[rna.group]].refine(rna.sequence, turner[rna.sequence])
        for rna in rnas
    }
