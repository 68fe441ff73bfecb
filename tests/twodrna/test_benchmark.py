import subprocess
import sys

from knotbench.data.settings import Synthetic
from knotbench.data.synthetic import generate
from knotbench.formats.tabular import write_records
from knotbench.installation import WORKFLOW


def test_the_benchmark_gives_a_row_for_folds_that_share_the_device(tmp_path):
    write_records(tmp_path / "rnas.tsv", list(generate(Synthetic(families=2, members=8))))
    options = ["--width", "2", "--batches", "1", "--folds", "2", "--warm-up"]
    command = [sys.executable, "-m", "benchmarks.twodrna", tmp_path / "rnas.tsv", *options]
    table = subprocess.check_output(command, cwd=WORKFLOW, text=True).splitlines()[3:]
    models = [row.split("|")[2].strip() for row in table]
    assert models == ["literal", "knotbench", "knotbench, 2 folds at once", "literal", "knotbench"]
