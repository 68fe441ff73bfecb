"""Asking for one file in place of the whole run."""

import json


def test_one_file_brings_its_provenance_and_no_stale_result_is_shown(knotbench, tmp_path):
    results = tmp_path / "results/demo"

    def run(slippage, *targets):
        config = {"preset": "demo", "run": {"methods": ["rnafold"]}, "scoring": {"slippage": slippage}}
        (tmp_path / "config.yaml").write_text(json.dumps(config))
        printed = knotbench("run", *targets, "--configfile", "config.yaml", cwd=tmp_path).stdout
        provenance = json.loads((results / "provenance.json").read_text())
        assert ("slippage allowed" in (results / "tables/ts0.md").read_text()) == slippage
        assert provenance["config"]["scoring"]["slippage"] == slippage
        assert "All tables:" in printed
        return printed

    assert "report.html" in run(False)
    assert "report.html" not in run(True, "results/demo/tables/ts0.md")

    earlier_step = "results/demo/predictions/ts0/cofold.tsv"
    (tmp_path / "config.yaml").write_text(json.dumps({"preset": "demo", "run": {"methods": ["cofold"]}}))
    printed = knotbench("run", earlier_step, "--configfile", "config.yaml", cwd=tmp_path).stdout
    assert (tmp_path / earlier_step).exists()
    assert "All tables:" not in printed
