import re
import subprocess
import sys

import pytest

from knotbench.installation import presets
from knotbench.pipeline.startup import prepare


@pytest.mark.parametrize("preset", presets())
def test_every_preset_plans(knotbench, tmp_path, preset):
    planned = knotbench("run", "--preset", preset, "--dry-run", "--directory", tmp_path).stdout
    assert f"results/{preset}/report.html" in planned
    if preset == "paper":
        assert len(set(re.findall(r"output: results/paper/models/paper/2drna\S*/fold\d", planned))) == 40


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("scoring: {slipage: true}", "did you mean 'slippage'"),
        ("methods: {mine: {command: no-such-program}}", "`no-such-program` is not on PATH"),
        ("datasets: {ts0: {source: null, path: nowhere}}", "datasets.ts0: there is no nowhere"),
        ("methods:\n\tx: 1", "line 2"),
        ("mirror: nowhere", "there is no folder"),
    ],
)
def test_a_fault_stops_the_run_before_any_job(knotbench, tmp_path, config, message):
    (tmp_path / "my.yaml").write_text(config)
    assert message in knotbench("run", "--configfile", "my.yaml", cwd=tmp_path, fails=True).stderr
    assert not (tmp_path / "results").exists()


def test_missing_cdhit_is_a_fault_unless_conda_supplies_it(monkeypatch):
    monkeypatch.setattr("shutil.which", lambda program: None)
    monkeypatch.setattr("os.environ", {})
    with pytest.raises(SystemExit, match="apt-get install cd-hit"):
        prepare({}, with_conda=False, check=True)
    assert prepare({"methods": {"mfold": {}}}, with_conda=True, check=True).method_environment("mfold")


def test_a_fold_trained_elsewhere_is_averaged_without_its_model(knotbench, tmp_path):
    (tmp_path / "my.yaml").write_text(
        "{preset: demo, run: {methods: [dmfold]}, methods: {dmfold: {epochs: 1}}}"
    )
    results, options = tmp_path / "results/demo", ("--configfile", "my.yaml")
    knotbench("run", "folds", *options, cwd=tmp_path)
    command = [
        sys.executable,
        "-m",
        "knotbench.training",
        "work/folds/paper/dmfold/fold0",
        tmp_path / "elsewhere",
    ]
    command += ["--predict", "sets/ts0/sequences.fasta", "work/parts/ts0/dmfold/fold0.npz"]
    subprocess.run(command, cwd=results, check=True)
    knotbench("run", "results/demo/predictions/ts0/dmfold.tsv", *options, cwd=tmp_path)
    assert [path.name for path in results.glob("models/paper/dmfold/*")] == ["fold1"]
