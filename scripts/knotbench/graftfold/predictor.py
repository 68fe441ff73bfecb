"""Predictors for the `template` and `graftfold` methods, inside the pipeline and out."""

from collections.abc import Callable, Sequence

from knotbench.graftfold.energy.turner import turner_probabilities
from knotbench.graftfold.grafts import Grafts, load_grafts
from knotbench.graftfold.released import released_library
from knotbench.graftfold.search import find_grafts
from knotbench.methods.base import Context, Prediction, Predictor, Query
from knotbench.sparse import Sparse
lazy from knotbench.graftfold.steps import experiment_library

Scorer = Callable[[str, Sparse, Grafts], Sparse]
"""Pair scores from a sequence, its pair probabilities under Turner's energies, and its grafts."""


def _graft_source(context: Context) -> Callable[[str, Sparse], Grafts]:
    if not context.templates:
        return lambda sequence, _: Grafts.none(len(sequence))
    if "grafts" in context.extras:
        stored = load_grafts(context.extras["grafts"])
        return lambda sequence, _: stored[sequence]
    if context.model is None:
        library = released_library(context.mirror)
    else:
        library = experiment_library(*context.extras["library"], *context.extras["roles"])
    return lambda sequence, turner: find_grafts(library, sequence, turner)


def grafting_predictor(context: Context, scorer: Scorer) -> Predictor:
    """Each RNA is predicted by itself, so the answer cannot depend on what else was asked."""
    grafts_of = _graft_source(context)
    turner_probabilities("GGGAAACCC")  # Loads the kernels, which is no RNA's cost.

    def predict(queries: Sequence[Query]) -> list[Prediction]:
        predictions = []
        for query in queries:
            turner = turner_probabilities(query.sequence)
            grafts = grafts_of(query.sequence, turner)
            predictions.append(
                Prediction(scorer(query.sequence, turner, grafts), grafts.remarks(), grafts.seconds)
            )
        return predictions

    return predict
