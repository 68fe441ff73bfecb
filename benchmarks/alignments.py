"""Time the work on the whole Greengenes alignment, each task once in a new process.

usage: python -m benchmarks.alignments MIRROR/alignments/85_otus.pynast.fasta.gz
"""

import sys

from tabulate import tabulate

from benchmarks.measure import KNOTBENCH, measure

SCAN = """
import sys
from pathlib import Path
from knotbench.alignments.formats import read_alignment
from knotbench.alignments.model import SHIPPED, Model
from knotbench.alignments.ribosomal import scan
scan("composite", read_alignment(Path(sys.argv[1])).codes(), Model.load(SHIPPED))
"""


def main(alignment: str) -> None:
    tasks = {
        "every column pair, composite net": (sys.executable, "-c", SCAN, alignment),
        "knotbench consensus": (KNOTBENCH, "consensus", alignment),
    }
    rows = [(name, *measure(*command)) for name, command in tasks.items()]
    print(tabulate(rows, ("task", "wall s", "CPU s", "peak MB"), "github", floatfmt=".1f"))


if __name__ == "__main__":
    main(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__)
