import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from knotbench.files import read_rows

NAMESPACES = ["unshare", "--net", "--mount", "--pid", "--fork", "--mount-proc", "--kill-child"]
NOT_STARTED = 77
CONFIG = {
    "preset": "demo",
    "run": {"methods": ["2drna", "rnafold"]},
    "experiments": {"paper": {"tests": {"ts0": None}}},
    "methods": {
        "2drna": {"epochs": 1},
        "broken": {"command": ["sh", "-c", "echo out of cheese >&2; exit 3"]},
    },
}


@pytest.fixture
def on_slurm(tmp_path, require):
    require("slurmctld")
    cannot = pytest.fail if os.environ.get("CI") else pytest.skip
    if subprocess.run([*NAMESPACES, "true"], capture_output=True, check=False).returncode:
        cannot("needs root, to give SLURM its own namespaces")

    def run(config, *options):
        (tmp_path / "my.yaml").write_text(yaml.safe_dump(config))
        command = [*NAMESPACES, "bash", Path(__file__).with_name("one_node_slurm.sh"), tmp_path / "slurm"]
        command += [sys.executable, "-m", "knotbench", "run", "--configfile", "my.yaml", *options]
        # This cluster has no accounting.
        command += ["--profile", "slurm", "--slurm-status-command", "squeue", "--slurm-no-account"]
        command += ["--slurm-init-seconds-before-status-checks", "2", "--seconds-between-status-checks", "2"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False, timeout=600)
        if done.returncode == NOT_STARTED:
            cannot(f"SLURM did not start: {done.stderr}")
        jobs = (tmp_path / "slurm/finished.txt").read_text().splitlines()
        return done, [dict(word.split("=", 1) for word in job.split() if "=" in word) for job in jobs]

    return run


def test_a_small_preset_runs_and_only_heavy_rules_are_submitted(on_slurm, tmp_path):
    done, jobs = on_slurm(CONFIG)
    assert done.returncode == 0, done.stderr
    assert {row["method"] for row in read_rows(tmp_path / "results/demo/tables/archiveii.tsv")} == {
        "2drna",
        "rnafold",
    }
    assert [job["JobState"] for job in jobs] == ["COMPLETED"] * 3  # One training and two predictions.


def test_a_failing_job_is_retried_with_more_and_then_fails_the_run(on_slurm, tmp_path):
    done, jobs = on_slurm(CONFIG | {"run": {"methods": ["broken"]}}, "--retries", "1")
    assert done.returncode == 1
    log = "results/demo/logs/predict/archiveii/broken/1-of-1.log"
    assert log in done.stderr
    assert "out of cheese" in (tmp_path / log).read_text()
    assert [(job["JobState"], job["TimeLimit"]) for job in jobs] == [("FAILED", "60"), ("FAILED", "120")]
    assert ["mem=2000M" in jobs[0]["Tres"], "mem=4000M" in jobs[1]["Tres"]] == [True, True]
