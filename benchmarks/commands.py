"""Time the commands as users call them: the median of three new processes.

usage: python -m benchmarks.commands [--mirror DIR]
"""

import random
import sys
import tempfile
from pathlib import Path

from tabulate import tabulate

import knotbench
from benchmarks.measure import KNOTBENCH, measure
from knotbench.structure import Rna, as_pairs

TRNA = "GCGGAUUUAGCUCAGUUGGGAGAGCGCCAGACUGAAGAUCUGGAGGUCCUGUGUUCGAUCCACAGAAUUCGCACCA"
CLOVERLEAF = "(((((((..((((........)))).(((((.......))))).....(((((.......))))))))))))...."


def write_many(path: Path, count: int) -> None:
    """Records of 152 nt and 42 pairs."""
    path.write_text("".join(f">rna{k}\n{TRNA * 2}\n{CLOVERLEAF * 2}\n" for k in range(count)))


def tangled() -> Rna:
    """5,000 nt: 300 helices of five pairs, each reaching over a random few of its neighbours."""
    rng = random.Random(0)
    slots: list[int] = []
    for _ in range(10):
        slots += rng.sample(range(len(slots), len(slots) + 60), 60)
    helices = [sorted(slots[k : k + 2]) for k in range(0, len(slots), 2)]
    pairs = as_pairs((8 * a + k, 8 * b + 4 - k) for a, b in helices for k in range(5))
    return Rna("tangled", "".join(rng.choices("GC", k=5_000)), pairs)


def main() -> None:
    round_trip = (
        "import knotbench as k; k.write('t.dbn', k.read('t.ct')); k.score(k.read('t.ct'), k.read('t.dbn'))"
    )
    commands = {
        "--help": (KNOTBENCH, "--help"),
        "methods": (KNOTBENCH, "methods"),
        **{
            f"score, {n:,} structures": (KNOTBENCH, "score", f"{n}.dbn", f"{n}.dbn")
            for n in (10, 10**4, 10**5)
        },
        "write and score 5,000 nt with 1,500 tangled pairs": (sys.executable, "-c", round_trip),
        "predict, one tRNA, graftfold": (KNOTBENCH, "predict", "trna.fasta", *sys.argv[1:]),
        "predict, one tRNA, rnafold": (KNOTBENCH, "predict", "trna.fasta", "-m", "rnafold"),
    }
    rows = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "trna.fasta").write_text(f">trna\n{TRNA}\n")
        knotbench.write(folder / "t.ct", [tangled()])
        for count in (10, 10**4, 10**5):
            write_many(folder / f"{count}.dbn", count)
        for label, command in commands.items():
            median = sorted(measure(*command, cwd=folder) for _ in range(3))[1]
            rows.append((label, median.wall_seconds))
    print(tabulate(rows, ("", "seconds"), "github", floatfmt=".2f"))


if __name__ == "__main__":
    main()
