"""Graftfold's rules on the demo's synthetic families."""

from dataclasses import replace

import numpy as np
import pytest
import yaml

from knotbench.files import read_rows, write_tsv
from knotbench.folding import Folding
from knotbench.formats.tabular import parse_pairs, write_records
from knotbench.graftfold import steps
from knotbench.graftfold.grafts import load_grafts
from knotbench.methods.base import Context, Query
from knotbench.methods.graftfold import Template
from knotbench.scoring import score
from knotbench.sparse import load_sparse

METHODS, CASES = ("graftfold", "template"), ("intact", "scrambled")


@pytest.fixture(scope="module")
def split(families):
    return [rna for rna in families if rna not in families[::5]], families[::5]


@pytest.fixture(scope="module")
def run(knotbench, tmp_path_factory, split):
    """Two experiments that differ only in the structures and types of their test RNAs."""
    folder, (training, test) = tmp_path_factory.mktemp("run"), split
    scrambled = [
        replace(rna, pairs=((k, k + 9), (k + 1, k + 20)), type="other") for k, rna in enumerate(test)
    ]
    datasets = {"training": training, "intact": test, "scrambled": scrambled}
    for name, rnas in datasets.items():
        write_records(folder / f"{name}.tsv", rnas)
    config = {
        "preset": "demo",
        "run": {"methods": list(METHODS), "experiments": list(CASES)},
        "datasets": {name: {"path": f"{name}.tsv"} for name in datasets},
        "experiments": {name: {"train": "training", "tests": {name: {"dataset": name}}} for name in CASES},
        "methods": {"graftfold": {"width": 8, "rounds": 2, "epochs": 3, "rate": 0.01}},
    }
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    targets = [f"results/demo/predictions/{case}/{method}.tsv" for case in CASES for method in METHODS]
    knotbench("run", *targets, "results/demo/provenance.json", "--configfile", "config.yaml", cwd=folder)
    return folder / "results/demo"


def predicted(run, case, method):
    return [parse_pairs(row["pairs"])[0] for row in read_rows(run / f"predictions/{case}/{method}.tsv")]


@pytest.mark.parametrize("method", METHODS)
def test_the_families_are_learnt(run, split, method):
    assert score(split[1], predicted(run, "intact", method))["f1"] > 0.95


@pytest.mark.parametrize("method", METHODS)
def test_scrambling_the_test_structures_changes_no_prediction(run, method):
    assert predicted(run, "intact", method) == predicted(run, "scrambled", method)
    scores = (load_sparse(run / f"work/parts/{case}/{method}/fold0.npz")[0] for case in CASES)
    np.testing.assert_equal(*scores)


@pytest.mark.parametrize("method", METHODS)
def test_a_finished_run_predicts_the_same_outside_the_pipeline(run, split, method):
    folded = Folding(method, run=run).fold(split[1])
    assert [one.rna.pairs for one in folded] == predicted(run, "intact", method)
    assert {one.remarks["nearest_template"] for one in folded} <= {rna.id for rna in split[0]}
    stored = load_sparse(run / f"work/parts/intact/{method}/fold0.npz")[0]
    for one in folded:
        assert one.probabilities.by_cell() == pytest.approx(stored[one.rna.id].by_cell(), abs=1e-3)


def test_a_separate_validation_set_gives_no_templates(tmp_path, families):
    records, roles, near, far = (tmp_path / name for name in ("a.tsv", "b.tsv", "c.npz", "d.npz"))
    write_records(records, families)
    held_out = families[0].type
    write_tsv(
        roles, ("id", "role"), [(r.id, "validation" if r.type == held_out else "training") for r in families]
    )
    steps.graft_training_set(records, roles, "1-of-1", near, far)
    grafts = load_grafts([near])
    assert len(grafts) == len(families)
    assert not any(one.nearest.startswith(held_out) for one in grafts.values())

    outside = Template(kind="template").predictor(Context(tmp_path, {"library": [records], "roles": [roles]}))
    (prediction,) = outside([Query("new", families[0].sequence)])
    assert not prediction.remarks["nearest_template"].startswith(held_out)
