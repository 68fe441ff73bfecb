"""Our baselines against the real programs' outputs on 240 RNAs."""

import pytest

from knotbench import vienna
from knotbench.config import load_config
from knotbench.formats.reader import read
from knotbench.methods.base import Context, Query
from knotbench.methods.command import parse_output
from knotbench.scoring import score

METHODS = load_config({}).methods


def predict(name, queries):
    return [prediction.scores.pairs() for prediction in METHODS[name].predictor(Context())(queries)]


@pytest.fixture(scope="module")
def queries(shared):
    sample = read(shared / "reference/sample.tsv.gz")
    return [Query(rna.id, rna.sequence, vienna.pair_probabilities(rna.sequence)) for rna in sample]


@pytest.mark.parametrize(
    ("ours", "theirs", "identical", "f1"),
    [
        ("cofold", "cofold", 240, 1),
        ("ipknot-vienna", "ipknot_viennabpp", 240, 1),
        ("ipknot-vienna", "ipknot", 4, 0.65),
        ("probknot-vienna", "probknot", 26, 0.85),
        ("mfold-vienna", "mfold", 100, 0.885),
    ],
)
def test_agreement(shared, queries, ours, theirs, identical, f1):
    real, predicted = read(shared / f"reference/{theirs}.tsv.gz"), predict(ours, queries)
    same = sum(rna.pairs == pairs for rna, pairs in zip(real, predicted, strict=True))
    assert (same, score(real, predicted)["f1"]) == (identical, pytest.approx(f1, abs=0.005))


def test_rnafold_on_ts0_even_after_other_energy_rules_were_used(shared):
    rnas = read(shared / "data/bprna/TS0.dbn")
    queries = [Query(rna.id, rna.sequence) for rna in rnas]
    predict("mfold-vienna", queries[:1])
    assert score(rnas, predict("rnafold", queries))["f1"] == pytest.approx(0.508, abs=0.001)


@pytest.mark.parametrize(
    ("method", "program"),
    [
        ("cofold-original", "cofold"),
        *((name, name) for name in ("eternafold", "ipknot", "mfold", "probknot")),
    ],
)
@pytest.mark.parametrize("rna", ["trna1", "trna2", "rrna5s"])
def test_adapters_read_real_output(shared, method, program, rna):
    form, raw = METHODS[method].format, shared / "reference/raw"
    output = raw / program / (f"{rna}.ct" if form == "ct" else f"{rna}.stdout.txt")
    found = parse_output(output.read_text(), form, "unnamed")[rna]
    expected = {one.sequence: one.pairs for one in read(shared / f"reference/{program}.tsv.gz")}
    assert found.sequence == (raw / f"{rna}.fasta").read_text().split()[1]
    assert found.pairs == expected[found.sequence]


def test_contrafolds_output(shared):
    text = (shared / "reference/raw/contrafold/trna1.stdout.txt").read_text()
    assert len(parse_output(text, METHODS["contrafold"].format, "unnamed")["trna1"].pairs) == text.count("(")
