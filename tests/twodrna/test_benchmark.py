import subprocess
import sys

import pytest

from knotbench.data.settings import Synthetic
from knotbench.data.synthetic import generate
from knotbench.formats.tabular import write_records
from knotbench.installation import WORKFLOW


@pytest.fixture
def tables_of(tmp_path):
    """The cells of each table that a benchmark prints for a tiny network, without the headers."""
    write_records(tmp_path / "rnas.tsv", list(generate(Synthetic(families=2, members=8))))

    def run(module, *options):
        command = [sys.executable, "-m", module, tmp_path / "rnas.tsv", "--width", "2", "--batches", "1"]
        printed = subprocess.check_output([*command, *options], cwd=WORKFLOW, text=True)
        tables = printed.partition("\n")[2].strip().split("\n\n")
        return [
            [[cell.strip() for cell in row.split("|")[1:-1]] for row in table.splitlines()[2:]]
            for table in tables
        ]

    return run


def test_the_benchmark_gives_a_row_for_folds_that_share_the_device(tables_of):
    [table] = tables_of("benchmarks.twodrna", "--folds", "2", "--warm-up")
    models = [row[1] for row in table]
    assert models == ["literal", "knotbench", "knotbench, 2 folds at once", "literal", "knotbench"]


def test_the_profile_counts_no_time_twice(tables_of):
    training, prediction = tables_of("benchmarks.twodrna_profile")
    for table in (training, prediction):
        shares = {name: float(share.removesuffix("%")) for name, share in table}
        assert 0 <= shares["idle or in Python"] < 100
