import subprocess
import sys

import pytest

from knotbench.alignments.formats import parse_wuss, read_alignment
from knotbench.files import read_rows
from knotbench.formats.dotbracket import parse_brackets
from knotbench.knots import pseudoknot_pairs


@pytest.fixture
def fasta(knotted):
    return "".join(
        f">{name} x\n{row.lower()}\n" for name, row in zip(knotted[0].names, knotted[0].rows, strict=True)
    )


def test_every_output_holds_the_same_structure(knotbench, knotted, fasta, tmp_path):
    (tmp_path / "in.afa").write_text(fasta)
    outputs = ("-o", "out.sto", "--scores", "scores.tsv", "--draw", "figures/out.svg")
    done = knotbench("consensus", "in.afa", *outputs, cwd=tmp_path)
    title, sequence, brackets = done.stdout.splitlines()
    pairs = parse_brackets(brackets)
    assert title == ">in" and "covnet-thermo" in done.stderr
    assert len(sequence) == len(brackets) == knotted[0].width and pseudoknot_pairs(pairs)

    written = read_alignment(tmp_path / "out.sto")
    assert written.rows == tuple(row.lower() for row in knotted[0].rows)
    assert parse_wuss(written.annotations["SS_cons"]) == pairs and "A" in written.annotations["SS_cons"]
    chosen = [row for row in read_rows(tmp_path / "scores.tsv") if row["in_structure"] == "1"]
    assert tuple((int(row["i"]) - 1, int(row["j"]) - 1) for row in chosen) == pairs
    assert "pseudoknot pair" in (tmp_path / "figures/out.svg").read_text()


def test_it_reads_standard_input(knotbench, knotted, fasta):
    brackets = knotbench("consensus", "-", "-m", "rnaalifold", input=fasta).stdout.splitlines()[-1]
    assert set(parse_brackets(brackets)) & set(knotted[1])


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (">a\nGGAU\n>b\nGGA\n", (), "in.fa: ragged rows"),
        (">a\nG--\n>b\n-G-\n>c\n--G\n", (), "in.fa: no column has a base in half"),
        (">a\nGG\n>b\nGG\n", ("--model", "in.fa"), "in.fa: damaged, or not a knotbench consensus/1 file"),
        (">a\nGG\n>b\nGG\n", ("--scores", "in.fa"), "must be different files"),
        (">a\nGG\n>b\nGG\n", ("--draw", "x.gif"), "--draw must end in"),
    ],
)
def test_a_fault_gives_a_message_and_no_output(knotbench, tmp_path, text, options, message):
    (tmp_path / "in.fa").write_text(text)
    done = knotbench("consensus", "in.fa", "-o", "out.sto", *options, cwd=tmp_path, fails=True)
    assert message in done.stderr and not done.stdout
    assert [path.name for path in tmp_path.iterdir()] == ["in.fa"]


def test_help_and_the_config_need_no_heavy_library():
    code = "import sys, knotbench.commands.consensus, knotbench.alignments.settings; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "numba", "torch", "RNA"} & set(loaded.split())
