"""Match predictions to references by id."""

from collections.abc import Iterable, Iterator, Mapping

from knotbench.errors import UserError, located
from knotbench.structure import Pairs, Rna, check_within, same_sequence


def predicted_pairs(predictions: Mapping[str, Rna], name: str, sequence: str) -> Pairs:
    """The prediction for this RNA, after checking that it is for this very sequence."""
    if name not in predictions:
        raise UserError("no prediction has this id")
    given = predictions[name].sequence
    if not given:
        check_within(predictions[name].pairs, len(sequence))
    elif len(given) != len(sequence):
        raise UserError(f"the prediction is for {len(given)} nt, and the sequence has {len(sequence)}")
    elif not same_sequence(given, sequence):
        place = next(k for k in range(len(given)) if not same_sequence(given[k], sequence[k]))
        raise UserError(f"position {place + 1} is {sequence[place]}, but {given[place]} in the prediction")
    return predictions[name].pairs


def matched(
    references: Iterable[Rna], predictions: Mapping[str, Rna], source: str = "predictions"
) -> Iterator[tuple[Rna, Pairs]]:
    """Each reference with its prediction. Predictions for other ids are ignored."""
    for rna in references:
        with located(f"{source}: record {rna.id!r}"):
            pairs = predicted_pairs(predictions, rna.id, rna.sequence)
        yield rna, pairs
