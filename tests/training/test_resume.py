import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from knotbench.data.settings import Synthetic
from knotbench.data.synthetic import generate
from knotbench.files import read_rows
from knotbench.formats.tabular import write_records
from knotbench.training.weights import load_weights

RNAS = list(generate(Synthetic(families=2, members=7)))
# As on a GPU node: of what the package can import, only torch and numpy are there.
BARE_TRAINER = """
import runpy, sys
sys.modules.update(dict.fromkeys("snakemake RNA pydantic yaml numba scipy rapidfuzz matplotlib".split()))
runpy.run_module("knotbench.training", run_name="__main__")
"""


def prepare(fold, rate=0.01, training=RNAS[2:]):
    write_records(fold / "training.tsv", training)
    write_records(fold / "validation.tsv", RNAS[:2])
    job = {"name": "x", "seed": 3, "module": "knotbench.twodrna.task", "extras": {}}
    job["settings"] = {"width": 2, "cutoff": 0.5}
    job["schedule"] = {"epochs": 6, "batch": 4, "rate": rate, "decay": "linear", "keep": "last"}
    (fold / "job.json").write_text(json.dumps(job))
    return fold


def train(fold, kill_at=None):
    """The log of a training, which is killed when it prints `kill_at`."""
    command, log = [sys.executable, "-c", BARE_TRAINER, fold, fold / "model"], ""
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        for line in process.stderr:
            log += line
            if kill_at and kill_at in line:
                process.kill()
    assert process.returncode == (-9 if kill_at else 0), log
    return log


def test_a_killed_training_ends_with_the_weights_of_an_unbroken_one(tmp_path):
    whole, broken = prepare(tmp_path / "whole"), prepare(tmp_path / "broken")
    train(whole)
    train(broken, kill_at="epoch 2,")
    assert not (broken / "model/weights.npz").exists()
    log = train(broken)
    assert "resuming after epoch" in log
    assert "epoch 1," not in log
    wanted, found = (load_weights(fold / "model/weights.npz")[0] for fold in (whole, broken))
    assert all(np.array_equal(found[name], wanted[name]) for name in wanted)
    curves = [[row["loss"] for row in read_rows(fold / "model/curve.tsv")] for fold in (whole, broken)]
    assert curves[0] == curves[1]
    assert float(curves[0][-1]) < float(curves[0][0])


def side_by_side(folder, model="model{}"):
    command = [sys.executable, "-c", BARE_TRAINER, folder / "fold{}", folder / model, "--folds", "0", "1"]
    return subprocess.run(command, capture_output=True, text=True)


def test_folds_side_by_side_end_with_the_weights_that_each_gets_alone(tmp_path):
    folds = [prepare(tmp_path / "fold0"), prepare(tmp_path / "fold1", training=RNAS[5:])]
    assert side_by_side(tmp_path).returncode == 0
    for number, fold in enumerate(folds):
        train(fold)
        wanted, found = (
            load_weights(at / "weights.npz")[0] for at in (fold / "model", tmp_path / f"model{number}")
        )
        assert all(np.array_equal(found[name], wanted[name]) for name in wanted)


def test_folds_side_by_side_may_not_share_an_output(tmp_path):
    refused = side_by_side(tmp_path, model="one")
    assert refused.returncode == 2
    assert "one needs {} where the fold's number goes" in refused.stderr


@pytest.mark.parametrize("change", [{"rate": 0.02}, {"training": RNAS[3:]}], ids=["settings", "data"])
def test_a_checkpoint_of_another_training_is_ignored(tmp_path, change):
    train(prepare(tmp_path), kill_at="epoch 2,")
    assert (tmp_path / "checkpoint.npz").exists()
    assert "resuming" not in train(prepare(tmp_path, **change), kill_at="epoch 1,")


@pytest.mark.parametrize("file", ["training.tsv", "validation.tsv", "test.tsv"])
def test_an_rna_over_the_limit_is_refused_before_any_training(tmp_path, file):
    write_records(prepare(tmp_path) / "test.tsv", RNAS)
    write_records(tmp_path / file, [*RNAS, replace(RNAS[0], id="long", sequence="A" * 5_001, pairs=())])
    command = [sys.executable, "-c", BARE_TRAINER, ".", "model", "--predict", "test.tsv", "test.npz"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1
    assert f"{file}: 'long': 5,001 nt is over this method's limit of 5,000 nt" in done.stderr
    assert "epoch" not in done.stderr
