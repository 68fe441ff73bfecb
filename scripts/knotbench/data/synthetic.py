"""Seeded synthetic RNA families, with covariation, insertions and pseudoknots."""

import random
from collections.abc import Iterator

from knotbench.data.settings import Synthetic
from knotbench.structure import BASES, Rna, as_pairs

# Capitals open a helix, and the same letter in lower case closes it. The second and fourth have a knot.
TOPOLOGIES = ("ABbCca", "ABab", "AaBb", "ABbCac")
STEM_PAIRS = ("GC", "CG", "GC", "CG", "AU", "UA", "GU")
MUTATION_RATES = (0.05, 0.45)


def _ancestor(topology: str, rng: random.Random) -> tuple[dict[str, list[str]], list[str]]:
    """Each helix's pairs, and the loop after each strand."""
    helices = {name: rng.choices(STEM_PAIRS, k=rng.randint(5, 7)) for name in topology if name.isupper()}
    return helices, ["".join(rng.choices("AAUGC", k=rng.randint(4, 6))) for _ in topology]


def _member(
    topology: str, helices: dict[str, list[str]], loops: list[str], rng: random.Random
) -> tuple[str, list[tuple[int, int]]]:
    rate = rng.uniform(*MUTATION_RATES)
    helices = {
        name: [rng.choice(STEM_PAIRS) if rng.random() < rate else pair for pair in helix]
        for name, helix in helices.items()
    }
    sequence, starts, pairs = "", {}, []
    for strand, loop in zip(topology, loops, strict=True):
        helix = helices[strand.upper()]
        if strand.isupper():
            starts[strand] = len(sequence)
            sequence += "".join(pair[0] for pair in helix)
        else:
            sequence += "".join(pair[1] for pair in reversed(helix))
            pairs += [(starts[strand.upper()] + k, len(sequence) - 1 - k) for k in range(len(helix))]
        sequence += "".join(rng.choice(BASES) if rng.random() < rate else base for base in loop)
        sequence += rng.choice(BASES) * (rng.random() < rate)
    return sequence, pairs


def generate(settings: Synthetic) -> Iterator[Rna]:
    for family in range(settings.families):
        topology, name = TOPOLOGIES[family % len(TOPOLOGIES)], f"synthetic{family + 1}"
        ancestor = _ancestor(topology, random.Random(f"{settings.seed} {family}"))
        rng = random.Random(f"{settings.seed} {family} {settings.sample}")
        for member in range(settings.members):
            sequence, pairs = _member(topology, *ancestor, rng)
            yield Rna(f"{name}_{settings.sample}.{member + 1}", sequence, as_pairs(pairs), name)
