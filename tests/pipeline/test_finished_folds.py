"""Folds that were trained on other machines add up, and only if they belong to the run."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from knotbench.config import load_config
from knotbench.errors import UserError
from knotbench.files import read_rows
from knotbench.formats.reader import SEQUENCES, read
from knotbench.parts import Part
from knotbench.pipeline.steps import combine

CONFIG = {"preset": "demo", "run": {"methods": ["dmfold"]}, "methods": {"dmfold": {"epochs": 4}}}
FINISHED = "my {folds} $HOME"


def train_by_hand(results, fold, folder):
    command = [sys.executable, "-m", "knotbench.training", f"work/folds/paper/dmfold/{fold}", f"own/{fold}"]
    for name in ("archiveii", "ts0"):
        command += ["--predict", f"sets/{name}/sequences.fasta", folder / name / f"dmfold/{fold}.npz"]
    return subprocess.run(command, cwd=results, check=True, capture_output=True, text=True).stderr


@pytest.fixture(scope="module")
def elsewhere(knotbench, tmp_path_factory):
    """The results of a run that trained both folds itself."""
    root = tmp_path_factory.mktemp("elsewhere")
    (root / "my.yaml").write_text(json.dumps(CONFIG))
    knotbench("run", "--configfile", "my.yaml", cwd=root)
    return root / "results/demo"


def test_a_fresh_run_trains_only_the_missing_fold_and_ends_the_same(knotbench, elsewhere, tmp_path):
    (tmp_path / "my.yaml").write_text(json.dumps(CONFIG | {"finished_folds": FINISHED}))
    assert "epoch 1," in train_by_hand(elsewhere, "fold0", tmp_path / "first try")
    assert "epoch 1," not in train_by_hand(elsewhere, "fold0", tmp_path / FINISHED)
    knotbench("run", "--configfile", "my.yaml", cwd=tmp_path)
    results = tmp_path / "results/demo"
    assert [path.name for path in results.glob("models/paper/dmfold/*")] == ["fold1"]
    for name in ("predictions/archiveii/dmfold.tsv", "predictions/ts0/dmfold.tsv", "figures/training.png"):
        assert (results / name).read_bytes() == (elsewhere / name).read_bytes()
    assert any(row["pairs"] for row in read_rows(results / "predictions/ts0/dmfold.tsv"))
    assert not any(row["cpu_seconds"] for row in read_rows(results / "work/costs/ts0/dmfold.tsv"))


def test_a_fold_from_another_seed_stops_the_run_before_any_training(knotbench, elsewhere, tmp_path):
    (tmp_path / "my.yaml").write_text(json.dumps(CONFIG | {"finished_folds": FINISHED}))
    (tmp_path / FINISHED / "ts0/dmfold").mkdir(parents=True)
    shutil.copy(elsewhere / "work/parts/ts0/dmfold/fold1.npz", tmp_path / FINISHED / "ts0/dmfold/fold0.npz")
    error = knotbench("run", "--configfile", "my.yaml", cwd=tmp_path, fails=True).stderr
    assert f"{FINISHED}/ts0/dmfold/fold0.npz: this fold is not from this run" in error
    assert "seed 1, not 0" in error
    assert not (tmp_path / "results").exists()


@pytest.mark.parametrize(
    ("file", "pattern", "replacement", "message"),
    [
        ("job.json", '"epochs": 4', '"epochs": 50', "epochs 4, not 50"),
        ("training.tsv", r"\n.*\n", "\n", "other training RNAs"),
        ("validation.tsv", "GC", "CG", "other training RNAs"),
        ("sequences.fasta", "GC", "CG", "other test RNAs"),
    ],
)
def test_a_fold_from_other_settings_or_data_is_refused(
    elsewhere, tmp_path, file, pattern, replacement, message
):
    shutil.copytree(elsewhere / "work/folds/paper/dmfold/fold0", tmp_path, dirs_exist_ok=True)
    fasta = Path(shutil.copy(elsewhere / "sets/ts0/sequences.fasta", tmp_path))
    finished = {0: elsewhere / "work/parts/ts0/dmfold/fold0.npz"}
    outputs = tmp_path / "predictions.tsv", tmp_path / "costs.tsv"
    arguments = (
        load_config(CONFIG).methods["dmfold"],
        fasta,
        [],
        finished,
        [tmp_path / "job.json"],
        *outputs,
    )
    combine(*arguments)
    (tmp_path / file).write_text(re.sub(pattern, replacement, (tmp_path / file).read_text(), count=1))
    with pytest.raises(UserError, match=f"fold0.npz: .* it has {message}\\."):
        combine(*arguments)


def test_a_finished_fold_is_held_to_the_limit_of_the_run(elsewhere, tmp_path):
    fasta = elsewhere / "sets/ts0/sequences.fasta"
    finished = {fold: elsewhere / f"work/parts/ts0/dmfold/fold{fold}.npz" for fold in (0, 1)}
    jobs = [elsewhere / f"work/folds/paper/dmfold/fold{fold}/job.json" for fold in finished]
    predictions, costs = tmp_path / "predictions.tsv", tmp_path / "costs.tsv"

    def combined(**settings):
        method = load_config(CONFIG).methods["dmfold"].model_copy(update=settings)
        combine(method, fasta, [], finished, jobs, predictions, costs)
        return {row["id"]: row["pairs"] for row in read_rows(predictions)}

    unlimited, long = combined(), {rna.id for rna in read(fasta, SEQUENCES) if len(rna.sequence) > 60}
    assert {name in long for name, pairs in unlimited.items() if pairs} == {True, False}
    with pytest.raises(UserError, match=r"sequences\.fasta: '.+': \d+ nt is over this method's limit of 60"):
        combined(max_length=60)
    assert combined(max_length=60, tolerate_failures=True) == unlimited | dict.fromkeys(long, "")
    assert {row["id"] for row in read_rows(costs) if row["failed"] == "1"} == long


@pytest.mark.parametrize("damage", [lambda data: data[:-99], lambda data: data[:99] + bytes(99) + data[198:]])
def test_a_fold_that_was_damaged_on_its_way_is_named(elsewhere, tmp_path, damage):
    (tmp_path / "fold0.npz").write_bytes(damage((elsewhere / "work/parts/ts0/dmfold/fold0.npz").read_bytes()))
    with pytest.raises(UserError, match=r"fold0\.npz: damaged"):
        Part.load(tmp_path / "fold0.npz")


@pytest.mark.parametrize(
    "path", ["parts/ts0/dmfold/fold0.npz", "dmfold/fold0.npz", "ts0/dmfold/fold0 (1).npz"]
)
def test_a_misplaced_fold_stops_the_run_before_any_training(knotbench, tmp_path, path):
    (tmp_path / "folds" / path).parent.mkdir(parents=True)
    (tmp_path / "folds" / path).touch()
    error = knotbench("run", "--config", "finished_folds=folds", cwd=tmp_path, fails=True).stderr
    assert f"{path} is not named like" in error
