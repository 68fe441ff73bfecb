"""Graftfold's speed beside ViennaRNA's, its search in a tenfold library, and its memory on a long RNA.

usage: python -m benchmarks.graftfold MIRROR [LENGTH]
"""

import random
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from benchmarks.measure import KNOTBENCH, measure
from knotbench import vienna
from knotbench.folding import Folding
from knotbench.formats.reader import read
from knotbench.graftfold.energy.turner import turner_probabilities
from knotbench.graftfold.library import Library
from knotbench.graftfold.search import find_grafts
from knotbench.structure import BASES, Rna

SAMPLE, MUTATION_RATE = 260, 0.2


def cpu_seconds(tasks: list[Callable[[Rna], object]], rnas: Iterable[Rna]) -> list[float]:
    """The tasks take turns on each RNA, so that a busy machine slows them alike. The first RNA warms up."""
    totals = [0.0] * len(tasks)
    for place, rna in enumerate(rnas):
        for index, task in enumerate(tasks):
            start = time.process_time()
            task(rna)
            totals[index] += (time.process_time() - start) * (place > 0)
    return totals


def bulk(mirror: Path, rnas: list[Rna]) -> None:
    folding = Folding("graftfold", mirror=mirror)
    alone, whole = cpu_seconds(
        [lambda r: vienna.pair_probabilities(r.sequence), lambda r: folding.fold([r])], rnas
    )
    print(f"ViennaRNA {alone:.1f} s, Graftfold {whole:.1f} s, ratio {whole / alone:.2f}")


def tenfold_library(training: list[Rna], rnas: list[Rna]) -> None:
    rng = random.Random(0)

    def mutant(rna: Rna) -> Rna:
        letters = (rng.choice(BASES) if rng.random() < MUTATION_RATE else base for base in rna.sequence)
        return replace(rna, sequence="".join(letters))

    small, large = Library.of(training), Library.of([*training, *map(mutant, training * 9)])
    known = {rna.id: turner_probabilities(rna.sequence) for rna in rnas}
    once, tenfold = cpu_seconds(
        [
            lambda r: find_grafts(small, r.sequence, known[r.id]),
            lambda r: find_grafts(large, r.sequence, known[r.id]),
        ],
        rnas,
    )
    print(f"search of {len(small.ids):,} templates {once:.2f} s, of {len(large.ids):,} {tenfold:.2f} s")


def long_rna(mirror: Path, length: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        fasta = Path(folder, "long.fasta")
        fasta.write_text(f">long\n{''.join(random.Random(0).choices(BASES, k=length))}\n")
        cost = measure(KNOTBENCH, "predict", fasta, "--mirror", mirror, "--jobs", 1)
    print(f"{length:,} nt: {cost.cpu_seconds:.0f} s, {cost.peak_mb:,.0f} MB")


def main() -> None:
    mirror, length = Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else vienna.MAX_LENGTH
    long_rna(mirror, length)  # First, because a child's peak memory counts this process's at the fork.
    rnas = random.Random(0).sample(read(mirror / "bprna/VL0.dbn"), SAMPLE + 1)
    bulk(mirror, rnas)
    tenfold_library(read(mirror / "bprna/TR0.dbn"), rnas)


if __name__ == "__main__":
    main()
