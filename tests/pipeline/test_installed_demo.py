"""The demo preset from a built wheel, outside the checkout, and what can be done with its results."""

import json
import os
import re
import subprocess
import sys
import sysconfig
import venv

import pytest

import knotbench as api
from knotbench.config import load_config
from knotbench.files import read_rows
from knotbench.formats.tabular import read_records
from knotbench.installation import WORKFLOW
from tests.commands.test_predict_and_score import AWKWARD, check_awkward

ALWAYS = {"all", "total", "provenance", "report_page"}


def call(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Runs the wheel's `knotbench` in an empty folder. Its environment borrows this one's libraries."""
    root = tmp_path_factory.mktemp("installed")
    call(sys.executable, "-m", "build", "--no-isolation", "--outdir", root, WORKFLOW)
    venv.create(root / "env", symlinks=True)
    pip = (sys.executable, "-m", "pip", "--python", root / "env/bin/python")
    call(*pip, "install", "--no-deps", "--no-index", *root.glob("*.whl"))
    (next(root.glob("env/lib/*/site-packages")) / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    (root / "my work").mkdir()
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def run(*arguments):
        return call(root / "env/bin/knotbench", *arguments, cwd=root / "my work", env=variables)

    run.results = root / "my work/results/demo"
    return run


@pytest.fixture(scope="module")
def demo(installed):
    done = installed("run", "--preset", "demo")
    assert "site-packages/knotbench/workflow" in done.stderr
    assert "MCC" in done.stdout
    assert str(installed.results / "tables") in done.stdout
    return installed.results


def planned(installed, config):
    """What a dry run prints after a change of config."""
    path = installed.results.parent / "change.yaml"
    path.write_text(json.dumps(config))
    return installed("run", "--preset", "demo", "--dry-run", "--configfile", path).stdout


def test_every_method_is_in_every_table(demo):
    methods = set(load_config({"preset": "demo"}).run.methods)
    assert {"2drna", "2drna-db", "2drna-80", "2drna-db-80"} < methods
    for name in ("archiveii", "pseudoknots", "archiveii_by_type", "ts0_by_type", "ts0", "ts0_unseen"):
        rows = read_rows(demo / f"tables/{name}.tsv", ["method", "n", "sty", "ppv", "mcc", "f1"])
        assert {row["method"] for row in rows} == methods
        for suffix in ("md", "tex"):
            text = (demo / f"tables/{name}.{suffix}").read_text()
            assert "shrunk" in text
            assert "synthetic" in text


def test_the_networks_learn_and_the_table_is_the_scorers(demo):
    mcc = {row["method"]: float(row["mcc"]) for row in read_rows(demo / "tables/archiveii.tsv")}
    assert min(mcc["2drna-db"], mcc["dmfold"]) > 0.45
    rescored = api.score(
        api.read(demo / "sets/archiveii/test.tsv"), api.read(demo / "predictions/archiveii/2drna.tsv")
    )
    assert rescored["mcc"] == pytest.approx(mcc["2drna"], abs=1e-6)


def test_no_test_rna_reaches_any_training_set(demo):
    test = {rna.sequence for rna in read_records(demo / "sets/archiveii/test.tsv")}
    files = [*demo.glob("work/folds/*/*/*/*.tsv"), *demo.glob("experiments/*/training-*.tsv")]
    assert len(files) > 12
    assert all(test.isdisjoint(rna.sequence for rna in read_records(path)) for path in files)


def test_provenance_and_report(demo):
    provenance = json.loads((demo / "provenance.json").read_text())
    assert {"cd-hit", "torch", "ViennaRNA"} <= set(provenance["versions"])
    assert provenance["config"]["experiments"]["paper"]["seed"] == 0
    assert set(provenance["dataset_sha256"]) == {"synthetic", "synthetic-wider"}
    assert "Ranking" in (demo / "report.html").read_text()
    for name in (
        "balancing",
        "contact_map",
        "representations",
        "training",
        "archiveii_relatives",
        "ts0_time",
    ):
        assert {path.suffix for path in demo.glob(f"figures/{name}.*")} == {".svg", ".png"}


def test_snakemakes_own_report(demo, installed):
    installed("run", "--preset", "demo", "--report", "snakemake.html")
    assert "A result table" in (demo.parents[1] / "snakemake.html").read_text()


def test_a_change_reruns_what_depends_on_it_and_nothing_else(demo, installed):
    def rules(config):
        return set(re.findall(r"(?m)^(\w+) +\d+$", planned(installed, config))) - ALWAYS

    assert "Nothing to be done" in planned(installed, {"mirror": str(demo)})
    assert rules({"scoring": {"slippage": True}}) == {"score", "tables"}
    assert rules({"methods": {"rnafold": {"note": "x"}}}) == {"tables"}
    assert rules({"methods": {"cofold": {"tau": 100}}}) == {"predict", "combine", "score", "tables"}
    retrained = [
        ({"methods": {"2drna-80": {"epochs": 2}}}, {"2drna-80/fold0"}),
        ({"methods": {"dmfold": {"folds": 3}}}, {"dmfold/fold2"}),
        ({"balancing": []}, {"2drna-db/fold0", "2drna-db-80/fold0"}),
    ]
    for config, models in retrained:
        assert set(re.findall(r"output: \S+/models/paper/(\S+)", planned(installed, config))) == models


@pytest.mark.parametrize("method", ["2drna", "dmfold", "template", "graftfold"])
def test_a_finished_runs_models_predict_as_they_did_and_take_awkward_input(demo, method):
    stored = api.read(demo / f"predictions/ts0/{method}.tsv")[::-3]
    sequences = api.read(demo / "sets/ts0/sequences.fasta")[::-3]
    assert [rna.pairs for rna in api.predict(sequences, method, run=demo)] == [rna.pairs for rna in stored]
    check_awkward(api.predict([api.Rna(*record) for record in AWKWARD.items()], method, run=demo))
