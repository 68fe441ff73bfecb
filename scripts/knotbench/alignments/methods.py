"""The consensus methods: each scores column pairs, and then decodes a structure."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from knotbench.alignments import thermodynamics
from knotbench.alignments.alignment import Codes, Float32s, occupied_columns
from knotbench.alignments.column_nets import score_all_pairs
from knotbench.alignments.counts import mutual_information
from knotbench.alignments.features import Thermodynamics, build_graph
from knotbench.alignments.model import Model
from knotbench.decoders import nested_then_knots
from knotbench.errors import UserError
from knotbench.sparse import Sparse
from knotbench.structure import MIN_SPAN, Pairs

MAX_OCCUPIED = 4_000
MAX_FOLDING_WORK = 1e9
QUICK_FOLDING_WORK = 2e8
FIXED_WORK = 150
"""The cost of folding that does not grow with the number of sequences, counted in sequences."""
KEPT_PER_COLUMN = 20
NEVER = 1e9
"""A knot cut-off that no score reaches."""


@dataclass
class Query:
    """An alignment's symbols, with its thermodynamics if the pipeline has computed them."""

    codes: Codes
    folded: Thermodynamics | None = None

    @cached_property
    def occupied(self) -> int:
        return len(occupied_columns(self.codes))

    def folding_work(self) -> float:
        """About ten million to a CPU second."""
        return (len(self.codes) + FIXED_WORK) * self.occupied**2

    def alifold(self) -> Sparse:
        return self.folded.alifold if self.folded else thermodynamics.alifold_probabilities(self.codes)

    def thermodynamics(self) -> Thermodynamics:
        return self.folded or thermodynamics.fold(self.codes).thermodynamics


CountScore = Callable[[Float32s], Float32s]


def composite_score(model: Model, sequences: int) -> CountScore:
    """Counts are scaled to the training alignment's size, as in the paper's generalisation experiments."""
    return model.composite.scaled(1 / sequences).sums


def information_score(model: Model, sequences: int) -> CountScore:
    return lambda counts: mutual_information(counts) / sequences


COUNT_SCORES = {"composite": composite_score, "mi": information_score}


def _from_counts(name: str) -> Callable[[Query, Model], Sparse]:
    def score(query: Query, model: Model) -> Sparse:
        columns = occupied_columns(query.codes)
        scores = score_all_pairs(query.codes[:, columns], COUNT_SCORES[name](model, len(query.codes)))
        cells = np.column_stack(np.triu_indices(len(columns), MIN_SPAN))
        every = Sparse.of(columns[cells], scores[*cells.T])
        return every.where(
            np.sort(np.argsort(-every.values, kind="stable")[: KEPT_PER_COLUMN * len(columns)])
        )

    return score


def _covnet(thermodynamic: bool) -> Callable[[Query, Model], Sparse]:
    def score(query: Query, model: Model) -> Sparse:
        graph = build_graph(query.codes, query.thermodynamics() if thermodynamic else None)
        return graph.scored(model.ensemble.probabilities(graph))

    return score


def _cutoffs(nested: Sequence[float], knots: Sequence[float]) -> list[tuple[float, ...]]:
    return [pair for pair in product(nested, (*knots, NEVER)) if pair[1] >= pair[0]]


@dataclass(frozen=True)
class Method:
    """`decode` takes the scores and one of `choices`.

    `folds` if it runs RNAalifold; `folded_parts` is how many of the Thermodynamics it uses.
    """

    scorer: Callable[[Query, Model], Sparse]
    decode: Callable[..., Pairs]
    choices: Sequence[tuple[float, ...]]
    folds: bool = False
    folded_parts: int = 0
    gives_probabilities: bool = False

    def score(self, query: Query, model: Model) -> Sparse:
        return self.scorer(query, model) if query.occupied > MIN_SPAN else Sparse.certain(())

    def check_size(self, query: Query) -> None:
        if query.occupied > MAX_OCCUPIED:
            raise UserError(
                f"{query.occupied:,} columns are at least half occupied, over the limit of {MAX_OCCUPIED:,}"
            )
        if self.folds and query.folding_work() > MAX_FOLDING_WORK:
            raise UserError(
                f"{len(query.codes):,} sequences of {query.occupied:,} occupied columns are too many for "
                f"RNAalifold: (sequences + {FIXED_WORK}) x columns^2 is limited to "
                f"{MAX_FOLDING_WORK:,.0f}; use `-m covnet`"
            )


def _mea(gammas: Sequence[float]) -> Method:
    choices = [(gamma,) for gamma in gammas]
    return Method(lambda query, _: query.alifold(), thermodynamics.most_accurate, choices, True, 1, True)


_PROBABILITIES = _cutoffs((0.2, 0.3, 0.4, 0.5), (0.4, 0.5, 0.6))
METHODS = {
    "covnet-thermo": Method(_covnet(True), nested_then_knots, _PROBABILITIES, True, 2, True),
    "covnet": Method(_covnet(False), nested_then_knots, _PROBABILITIES, gives_probabilities=True),
    "rnaalifold": Method(
        lambda query, _: thermodynamics.alifold_structure(query.codes), Sparse.pairs, [()], True
    ),
    "rnaalifold-mea": _mea([1.0]),
    "rnaalifold-mea-tuned": _mea([0.125, 0.25, 0.35, 0.5, 0.7, 1.0, 2.0, 4.0]),
    "composite": Method(
        _from_counts("composite"), nested_then_knots, _cutoffs((-80, -40, -20, -10, -5, 0, 10, 20), (40, 80))
    ),
    "mi": Method(
        _from_counts("mi"), nested_then_knots, _cutoffs((0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.4), (0.8, 1.2))
    ),
}


def default_method(query: Query) -> str:
    """The most accurate one that takes no more than about half a minute."""
    return "covnet-thermo" if query.folding_work() <= QUICK_FOLDING_WORK else "covnet"


def predict(name: str, query: Query, model: Model) -> tuple[Pairs, Sparse]:
    """The consensus structure, and the scores that it was decoded from."""
    method = METHODS[name]
    scores = method.score(query, model)
    return method.decode(scores, *model.decoding[name]), scores
