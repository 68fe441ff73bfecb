"""Predictors for the `template` and `graftfold` methods, inside the pipeline and out."""

from collections.abc import Callable, Sequence

from knotbench.formats.tabular import read_records
from knotbench.graftfold.grafts import Grafts, load_grafts
from knotbench.methods.base import Context, Prediction, Predictor, Query
from knotbench.sparse import Sparse

Scorer = Callable[[str, Sparse, Grafts], Sparse]
"""Pair scores from a sequence, its ViennaRNA probabilities and its grafts."""


def _graft_source(context: Context) -> Callable[[str, Sparse], Grafts]:
    if not context.templates:
        return lambda sequence, _: Grafts.none(len(sequence))
    if "grafts" in context.extras:
        stored = load_grafts(context.extras["grafts"])
        return lambda sequence, _: stored[sequence]

    # Only a search needs numba, which is slow to import.
    from knotbench.graftfold.library import Library
    from knotbench.graftfold.released import released_library
    from knotbench.graftfold.search import find_grafts

    if context.model is None:
        library = released_library(context.mirror)
    else:
        library = Library.of(rna for path in context.extras["library"] for rna in read_records(path))
    return lambda sequence, probabilities: find_grafts(library, sequence, probabilities)


def grafting_predictor(context: Context, scorer: Scorer) -> Predictor:
    """Each RNA is predicted by itself, so the answer cannot depend on what else was asked."""
    grafts_of = _graft_source(context)

    def predict(queries: Sequence[Query]) -> list[Prediction]:
        predictions = []
        for _, sequence, probabilities in queries:
            assert probabilities is not None
            grafts = grafts_of(sequence, probabilities)
            predictions.append(
                Prediction(scorer(sequence, probabilities, grafts), grafts.remarks(), grafts.seconds)
            )
        return predictions

    return predict
