import os
import re
from itertools import accumulate

import pytest

CONFIG = "{preset: demo, run: {methods: [dmfold]}, methods: {dmfold: {epochs: 1, hidden: 2, batch: 64}}}"
MODELS = [f"results/demo/models/paper/dmfold/fold{fold}" for fold in range(2)]


@pytest.fixture(scope="module")
def train_two_folds(knotbench, tmp_path_factory):
    """Snakemake's log, on four cores that seem to have a GPU. Both folds are ready from the start."""
    folder = tmp_path_factory.mktemp("scheduling")
    (folder / "nvidia-smi").touch(0o755)
    (folder / "my.yaml").write_text(CONFIG)
    machine = {"cwd": folder, "env": os.environ | {"PATH": f"{folder}:{os.environ['PATH']}"}}
    options = "--cores", 4, "--configfile", "my.yaml"
    knotbench("run", "folds", *options, **machine)

    def train(*settings):
        return knotbench("run", *MODELS, "--force", "--verbose", *options, *settings, **machine).stderr

    return train


def most_at_once(log):
    events = re.findall(r"(localrule train:)|\(Rule: train\)", log)
    return max(accumulate(1 if started else -1 for started in events))


@pytest.mark.parametrize(
    ("compute", "at_once"), [("jobs_per_gpu: 2", 2), ("jobs_per_gpu: 1", 1), ("training_threads: 4", 1)]
)
def test_trainings_take_no_more_than_the_cores_and_the_gpu(train_two_folds, compute, at_once):
    log = train_two_folds("--config", f"compute={{{compute}}}")
    assert most_at_once(log) == at_once
    # The scheduler looks once at the start, and again only when a job ends.
    assert log.count("Ready jobs:") == len(MODELS) // at_once


def test_a_users_own_rate_limit_holds(train_two_folds):
    assert "Execute 2 jobs" not in train_two_folds("--max-jobs-per-timespan", "1/1s")
