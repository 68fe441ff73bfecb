"""ProbKnot's rule (Bellaousov and Mathews 2010), with its default single iteration."""

from knotbench.decoders import mutual_best
from knotbench.sparse import Sparse
from knotbench.structure import Pair, Pairs


def without_short_helices(pairs: Pairs, min_helix: int) -> Pairs:
    """Drop helices of fewer pairs than `min_helix`. A helix runs on through a one-base bulge."""
    partner = dict(pairs) | {j: i for i, j in pairs}
    unvisited = set(pairs)
    kept: list[Pair] = []
    for pair in pairs:
        helix = []
        while pair in unvisited:
            unvisited.remove(pair)
            helix.append(pair)
            i, j = pair
            inner = ((i + 1, j - 1), (i + 2, j - 1), (i + 1, j - 2))
            pair = next((candidate for candidate in inner if candidate in unvisited), pair)
            if pair == (i + 2, j - 1) and i + 1 in partner:
                # RNAstructure unpairs a bulged base on the 5' side.
                unvisited.discard((i + 1, partner[i + 1]))
                kept = [other for other in kept if i + 1 not in other]
        if len(helix) >= min_helix:
            kept += helix
    return tuple(sorted(kept))


def decode(probabilities: Sparse, min_helix: int) -> Pairs:
    return without_short_helices(mutual_best(probabilities, 0), min_helix)
