from pathlib import Path

import numpy as np
import pytest

from knotbench.alignments.catalogue import SUMMARIES, TABLES
from knotbench.alignments.methods import Query, predict
from knotbench.alignments.model import Model
from knotbench.alignments.rfam import load_alignments
from knotbench.config import load_config
from knotbench.errors import UserError
from knotbench.files import read_rows
from knotbench.formats.tabular import read_records
from knotbench.pipeline.plan import Plan
from knotbench.scoring import Convention, score

CONFIG = Path(__file__).with_name("synthetic.yaml")


@pytest.fixture(scope="module")
def results(knotbench, tmp_path_factory):
    folder = tmp_path_factory.mktemp("alignments")
    done = knotbench(
        "run", "--preset", "alignments", "--configfile", CONFIG, "--directory", folder, "--cores", 1
    )
    assert "report.html" in done.stdout
    assert not (folder / "resources").exists()
    return folder / "results/alignments"


def test_the_synthetic_preset(results):
    """One test, so that parallel workers do not each run the preset."""
    page = (results / "report.html").read_text()
    for name in TABLES:
        assert read_rows(results / f"tables/{name}.tsv")
        title = (results / f"tables/{name}.md").read_text().splitlines()[0]
        assert "synthetic stand-in" in title
    assert page.count("data:image/svg") == len(list(results.glob("figures/*/*.svg"))) == 6

    references = read_records(results / "sets/rfam/test.tsv")
    f1 = {row["method"]: float(row["f1"]) for row in read_rows(results / "tables/rfam.tsv")}
    predicted = {}
    for method in SUMMARIES:
        predicted[method] = {
            rna.id: rna.pairs for rna in read_records(results / f"predictions/rfam/{method}.tsv")
        }
        rescored = score(references, [predicted[method][rna.id] for rna in references], Convention("all"))
        assert f1[method] == pytest.approx(rescored["f1"], abs=1e-6)
    assert f1["covnet"] > max(0.9, f1["mi"])

    gain = read_rows(results / "tables/rfam_gains.tsv")[0]
    assert float(gain["f1_gain"]) == pytest.approx(f1[gain["method"]] - f1[gain["against"]], abs=1e-5)
    assert float(gain["f1_gain_low"]) < float(gain["f1_gain"]) < float(gain["f1_gain_high"])
    accuracy = read_rows(results / "tables/column_pair_accuracy.tsv")
    assert np.mean([float(row["both"]) for row in accuracy if row["net"] == "composite"]) > 85

    model = Model.load(results / "models/consensus.npz")
    name, codes = next(iter(load_alignments(results / "work/alignments/test.npz").items()))
    assert model.synthetic
    assert predict("covnet-thermo", Query(codes), model)[0] == predicted["covnet-thermo"][name]


def test_the_real_preset_needs_its_three_sources_and_records_its_settings():
    plan = Plan(load_config({"preset": "alignments"}))
    assert plan.sources == ["rfam", "crw", "greengenes"]
    assert load_config(plan.recorded_config()).alignments == plan.config.alignments


def test_alignments_do_not_share_a_run_with_experiments():
    with pytest.raises(UserError, match="needs a run of its own"):
        load_config({"preset": "alignments", "run": {"experiments": ["paper"], "methods": ["rnafold"]}})
