"""CPU time of the methods on ViennaRNA's probabilities, in one pipeline run and in a run each.

usage: python -m benchmarks.shared_probabilities results/quick/sets/archiveii/test.tsv
"""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import KNOTBENCH, measure

METHODS = ["rnafold-mea", "rnafold-centroid", "threshknot", "probknot-vienna", "ipknot-vienna"]


def cpu_seconds(structures: Path, methods: list[str]) -> float:
    config = {
        "run": {"experiments": ["x"], "methods": methods},
        "datasets": {"x": {"path": str(structures.absolute())}},
        "experiments": {"x": {"tests": {"x": {"dataset": "x"}}}},
    }
    targets = [f"results/quick/predictions/x/{method}.tsv" for method in methods]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "x.json").write_text(json.dumps(config))
        return measure(KNOTBENCH, "run", *targets, "--configfile", "x.json", cwd=Path(folder)).cpu_seconds


def main() -> None:
    structures = Path(sys.argv[1])
    together, apart = cpu_seconds(structures, METHODS), sum(cpu_seconds(structures, [one]) for one in METHODS)
    print(f"together {together:.0f} s, separately {apart:.0f} s, ratio {together / apart:.2f}")


if __name__ == "__main__":
    main()
