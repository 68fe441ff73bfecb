"""Files that a release wrote, on synthetic data, must open in every later one. Never regenerate them."""

from dataclasses import replace
from pathlib import Path

import pytest

import knotbench
from knotbench.config import load_config, read_yaml
from knotbench.parts import Part

STORED = Path(__file__).with_name("format-1")


def test_config_weights_scores_and_predictions_still_agree():
    method = load_config(read_yaml(STORED / "config.yaml")).methods["dmfold"]
    rnas = knotbench.read(STORED / "sequences.fasta")
    pairs = {rna.id: rna.pairs for rna in knotbench.read(STORED / "predictions.tsv")}
    assert sum(map(len, pairs.values())) > 100

    scores = Part.load(STORED / "part.npz").scores
    assert {rna.id: method.decode(rna.sequence, scores[rna.id]) for rna in rnas} == pairs
    stored = [replace(rna, pairs=pairs[rna.id]) for rna in rnas]
    assert knotbench.score(stored, knotbench.predict(rnas, "dmfold", run=STORED))["f1"] > 0.95


@pytest.mark.parametrize("folder", ["graftfold-1", "graftfold-2"], ids=["no energy model", "energy model"])
def test_a_graftfold_run_still_predicts_what_it_did(folder):
    run = STORED.with_name(folder)
    rnas = knotbench.read(run / "sequences.fasta")
    pairs = {rna.id: rna.pairs for rna in knotbench.read(run / "predictions.tsv")}
    assert sum(map(len, pairs.values())) > 50
    stored = [replace(rna, pairs=pairs[rna.id]) for rna in rnas]
    assert knotbench.score(stored, knotbench.predict(rnas, "graftfold", run=run))["f1"] > 0.95
