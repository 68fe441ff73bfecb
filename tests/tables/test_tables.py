import subprocess

import numpy as np
import pytest

from knotbench.config import load_config
from knotbench.files import read_rows
from knotbench.pipeline.comparison import Comparison
from knotbench.similarity import clusters, nearest
from knotbench.structure import Rna
from knotbench.tables.comparison import Tabulator
from knotbench.tables.results import Results
from knotbench.tables.table import Score, Table, load_tables, save_tables

HOSTILE = "<b>&_%=1"
TABLE = Table(
    "t",
    HOSTILE,
    [
        {"method": name, "n": 2, "mcc": Score(0.5, 0.4, 0.6, "tied")}
        for name in (HOSTILE, "=cmd|é", r"[\x{#$^~")
    ],
    [HOSTILE],
)


def test_text_stays_text(tmp_path):
    TABLE.write(tmp_path)
    assert r"\textless{}b\textgreater{}\&\_\%=1 & 2 & 0.500\dag{}" in (tmp_path / "t.tex").read_text()
    assert r"| \<b\>\&\_%=1" in (tmp_path / "t.md").read_text()
    assert "'=cmd|é\t2\t0.5\t0.4\t0.6\ttied" in (tmp_path / "t.tsv").read_text()
    assert read_rows(tmp_path / "t.tsv")[1]["method"] == "=cmd|é"
    save_tables(tmp_path / "all.json", [TABLE])
    assert load_tables(tmp_path / "all.json") == [TABLE]


def test_latex_compiles(tmp_path, require):
    TABLE.write(tmp_path)
    document = r"\documentclass{article}\begin{document}\input{t.tex}\end{document}"
    command = [require("pdflatex"), "-halt-on-error", "-interaction=nonstopmode", document]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    assert done.returncode == 0, done.stdout


@pytest.fixture
def tabulator():
    """Forty RNAs of ten pairs. `close` finds one pair fewer than `good` in one RNA; `poor` finds half."""
    found = np.array([[5, 9, 9]] * 40)
    found[0, 1] = 8
    counts = np.stack([found, 0 * found, 10 - found, 1_000 + 0 * found, found], axis=2)
    similarity = np.where(np.arange(40)[:, None] < 10, 1, np.full((40, 3), 0.55))
    ids, types = np.arange(40).astype(str), np.array(["x", "y"] * 20)
    labels = {"poor": "", "close": "shrunk", "good": ""}
    results = Results(
        list(labels), ids, types, types, ids, np.full(40, 50), counts, counts, counts,
        found / 10, found == 8, similarity, found,
    )  # fmt: skip
    comparison = Comparison(
        name="s", sets=["s"], labels=labels, trained=["close"], keeps_overlap=True, synthetic=False,
        notes=[], published={"good": {"mcc": 0.95}},
    )  # fmt: skip
    return Tabulator(comparison, load_config({}).scoring, results)


def test_ranking_marks_the_best_and_its_equals(tabulator):
    rows = tabulator.overall().rows
    assert [(row["method"], row["mcc"].rank) for row in rows] == [
        ("good", "best"),
        ("close", "tied"),
        ("poor", ""),
    ]
    assert [(row["failed"], row["published_mcc"], row["note"]) for row in rows[:2]] == [
        (0, 0.95, ""),
        (1, None, "shrunk"),
    ]
    assert rows[1]["sty"].low < rows[1]["sty"].value == pytest.approx(0.8975)


def test_subsets(tabulator):
    tables = {table.name: table for table in tabulator.tables()}
    assert list(tables) == tabulator.comparison.table_names()
    assert {row["n"] for row in tables["s_unseen"].rows} == {30}
    assert {(row["type"], row["n"]) for row in tables["s_by_type"].rows} == {("x", 20), ("y", 20)}
    bands = {(row["similarity"], row["n"]) for row in tables["s_by_similarity"].rows}
    assert bands == {("identical", 10), ("0.5 to <0.6", 30)}
    assert [(row["method"], row["identical"]) for row in tabulator.leakage_rows()] == [("close", 10)]


def test_similarity_and_clusters():
    rnas = [Rna("a", "A" * 10), Rna("b", "A" * 9 + "C"), Rna("c", "G" * 10), Rna("d", "A" * 10, family="f")]
    assert nearest([Rna("q", "A" * 7 + "CCC")], rnas[:3]) == [("b", 0.8, 2)]
    assert clusters(rnas) == {"a": "like a", "b": "like a", "c": "like c", "d": "family f"}
