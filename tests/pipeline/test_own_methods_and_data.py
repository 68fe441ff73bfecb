"""The examples of the docs, and users' own data and names, through the whole pipeline."""

import os
import re
import shutil

import pytest
import yaml

import knotbench as api
from knotbench.config import merged
from knotbench.data.settings import Synthetic
from knotbench.data.synthetic import generate
from knotbench.files import read_rows
from knotbench.formats.tabular import read_records
from knotbench.installation import WORKFLOW

TABLE = "results/demo/tables/{}.tsv"


@pytest.fixture
def run(knotbench, tmp_path):
    """Runs the demo preset with the given settings, among the files that the docs show."""
    for page in ("adding-a-method.md", "your-own-rnas.md"):
        text = (WORKFLOW / "docs" / page).read_text()
        for name, content in re.findall(r"```\w+\n# (\S+\.\w+)\n(.*?)```", text, re.DOTALL):
            (tmp_path / name).write_text(content)

    def run(target, *parts, options=(), **more):
        config = {"preset": "demo"}
        for part in parts:
            config = merged(
                config, yaml.safe_load((tmp_path / part).read_text()) if isinstance(part, str) else part
            )
        (tmp_path / "all.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
        return knotbench("run", target, "--configfile", "all.yaml", *options, cwd=tmp_path, **more)

    return run


def only(*methods):
    return {"run": {"methods": list(methods)}, "experiments": {"paper": {"tests": {"archiveii": None}}}}


def test_one_method_of_each_kind(run, tmp_path):
    examples = ("command.yaml", "function.yaml", "file.yaml", "trainable.yaml")
    selection = only("hairpin", "hairpin-function", "from-elsewhere", "same-length")
    run(TABLE.format("ts0"), *examples, selection)
    rows = {row["method"]: row for row in read_rows(tmp_path / TABLE.format("ts0"))}
    assert {row["n"] for row in rows.values()} == {"36"}
    assert {name: row["failed"] for name, row in rows.items() if row["failed"] != "0"} == {
        "from-elsewhere": "35"
    }
    assert rows["hairpin"]["f1"] == rows["hairpin-function"]["f1"]
    assert min(float(rows[name]["f1"]) for name in ("hairpin", "same-length")) > 0

    (tmp_path / "hairpin.py").write_text((tmp_path / "hairpin.py").read_text().replace("stem=5", "stem=4"))
    planned = run(TABLE.format("ts0"), *examples, selection, options=["--dry-run"]).stdout
    assert set(re.findall(r"output: \S+/parts/ts0/([^/]+)", planned)) == {"hairpin", "hairpin-function"}


def test_a_failing_method_fails_the_run_with_id_and_log(run, tmp_path):
    broken = {"methods": {"broken": {"command": ["sh", "-c", "echo out of cheese >&2; exit 3"]}}}
    errors = run(TABLE.format("ts0"), broken, only("broken"), fails=True).stderr
    assert re.search(r"broken failed on 'synthetic1_1\.1': sh exited with status 3", errors)
    assert "out of cheese" in (tmp_path / re.search(r"Log: (.*)", errors)[1]).read_text()


def test_a_command_in_a_conda_environment(run, tmp_path, require, monkeypatch):
    require("conda")
    monkeypatch.setenv("CONDA_REMOTE_MAX_RETRIES", "0")
    no_cdhit = {"datasets": {"synthetic": {"deduplicate": None}}}
    # A decoy on PATH shows that the environment's own program runs.
    (tmp_path / "bin").mkdir()
    os.symlink(shutil.which("false"), tmp_path / "bin/gawk")
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    try:
        run(TABLE.format("ts0"), "conda.yaml", no_cdhit, only("unpaired"), options=("--sdm", "conda"))
    except AssertionError as error:
        if "CondaHTTPError" in str(error):
            pytest.skip("conda cannot reach conda-forge")
        raise
    assert [(row["n"], row["sty"]) for row in read_rows(tmp_path / TABLE.format("ts0"))] == [("36", "0.0")]


def test_own_structures_as_test_and_training_data(run, tmp_path):
    rnas = list(generate(Synthetic(families=2, members=10)))
    api.write(f"{tmp_path}/structures/", rnas[:12], "ct")
    api.write(tmp_path / "{x} <y> 'z'.dbn", rnas[10:])
    (tmp_path / "types.csv").write_text("ID;Type\n" + "".join(f"{rna.id};{rna.type}\n" for rna in rnas))
    trained = {
        "datasets": {"known": {"path": "{x} <y> 'z'.dbn"}},
        "experiments": {"mine": {"train": "known", "folds": 4}},
    }
    run(
        TABLE.format("mine"),
        "ranking.yaml",
        "trainable.yaml",
        trained,
        {"run": {"methods": ["rnafold", "same-length"]}},
    )
    sizes = {(row["type"], row["n"]) for row in read_rows(tmp_path / TABLE.format("mine_by_type"))}
    assert sizes == {("synthetic1", "10"), ("synthetic2", "2")}
    training = read_records(tmp_path / "results/demo/experiments/mine/training-all.tsv")
    assert [rna.id for rna in training] == [rna.id for rna in rnas[12:]]


def test_mxfold2s_published_predictions_score_as_published(run, tmp_path, shared):
    config = {
        "mirror": str(shared / "data"),
        "run": {"experiments": ["x"], "methods": ["published"]},
        "experiments": {"x": {"tests": {"ts0": {"dataset": "ts0"}}}},
        "methods": {"published": {"file": str(shared / "data/predictions/ts0_six_methods.csv.gz")}},
        "scoring": {"reference": "all"},
    }
    run(TABLE.format("ts0"), config, {"methods": {"published": {"where": {"method": "MXfold2"}}}})
    assert [(row["n"], row["f1"]) for row in read_rows(tmp_path / TABLE.format("ts0"))] == [
        ("1305", "0.481422")
    ]
