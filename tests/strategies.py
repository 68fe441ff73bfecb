from hypothesis import strategies as st

from knotbench.structure import Rna, as_pairs

ids = st.text(st.characters(categories=("L", "N", "P", "S"), include_characters=" "), min_size=1, max_size=20)


@st.composite
def rnas(draw, max_length=40):
    """Any sequence with any one-partner structure, however knotted."""
    sequence = draw(st.text("ACGUACGUN", min_size=1, max_size=max_length))
    order = draw(st.permutations(range(len(sequence))))
    count = draw(st.integers(0, len(sequence) // 2))
    pairs = as_pairs(zip(order[:count], order[count : 2 * count], strict=True))
    return Rna(draw(ids.map(str.strip).filter(bool)), sequence, pairs)


def cross(a, b):
    return a[0] < b[0] < a[1] < b[1] or b[0] < a[0] < b[1] < a[1]


def is_nested(pairs):
    return not any(cross(a, b) for a in pairs for b in pairs)


def has_one_partner_each(pairs):
    return len({base for pair in pairs for base in pair}) == 2 * len(pairs)
