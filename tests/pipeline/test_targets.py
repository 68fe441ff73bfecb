"""Asking for one file in place of the whole run."""

import json


def test_one_table_brings_its_provenance_and_names_no_stale_report(knotbench, tmp_path):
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
