import io

import pytest
from Bio import AlignIO
from hypothesis import given

from knotbench.alignments import formats
from knotbench.alignments.alignment import Alignment, consensus_sequence, spell
from knotbench.alignments.formats import format_stockholm, parse_alignment, parse_wuss, to_wuss
from knotbench.errors import UserError
from knotbench.knots import pseudoknot_pairs
from tests.strategies import rnas

SAME_ALIGNMENT = {
    "fasta": "; a comment\n>a\nGGAU\n-CCN\n\n>b\nGCAU -GCN\n",
    "fasta with DNA, dots, lower case and IUPAC": ">a\nggaT.ccR\n>b\nGCat~GCy\n",
    "stockholm": "# STOCKHOLM 1.0\n#=GF ID x\na GGAU-CCN\n#=GR a PP 99999999\nb GCAU.GCN\n//",
    "interleaved stockholm": "# STOCKHOLM 1.0\n\na GGAU\nb GCAU\n\na -CCN\nb -GCN\n//\n",
    "clustal": "CLUSTAL W (1.83)\n\na GGAU 4\nb GCAU 4\n  * **\n\na -CCN 7\nb -GCN 7\n    *.\n",
    "muscle": "MUSCLE (3.8) multiple sequence alignment\n\na GGAU-CCN\nb GCAU-GCN\n",
}


def parse(text):
    return parse_alignment(text.splitlines())


@pytest.mark.parametrize("text", SAME_ALIGNMENT.values(), ids=SAME_ALIGNMENT)
def test_every_spelling_gives_the_same_alignment(text):
    alignment = parse(text)
    assert alignment.names == ("a", "b")
    assert spell(alignment.codes()) == ["GGAU-CCN", "GCAU-GCN"]


def test_annotations_are_joined_across_blocks():
    text = "# STOCKHOLM 1.0\n#=GF CC one\n#=GF CC two\n"
    text += "a GG\n#=GR a SS <.\nb GC\n#=GC SS_cons <<\n\na CC\n#=GR a SS .>\nb GC\n#=GC SS_cons >>\n//"
    assert parse(text).annotations == {"CC": "one two", "a SS": "<..>", "SS_cons": "<<>>"}


def test_fasta_records_of_one_name_stay_apart_but_cannot_become_stockholm():
    alignment = parse(">a\nGG\n>a\nCC\n")
    assert alignment.rows == ("GG", "CC")
    with pytest.raises(UserError, match="2 sequences are named 'a'"):
        format_stockholm(alignment, (), {})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no alignment"),
        ("GGAU\nGCAU\n", "line 1: 'GGAU' does not start Stockholm"),
        (">a\nGGAU\n", "at least two sequences.*only one sequence, 'a'"),
        (">a\nGGAU\n>b\n----\n", "only one sequence, 'a'"),
        ("# STOCKHOLM 1.0\n//", "at least two sequences.*none"),
        (
            ">a\nGGA\n>b\nGGAU\n>c\nGGAU\n",
            "ragged rows: sequence 'a' has length 3, but 'b' has length 4; align",
        ),
        (">a\nGGAU\n>b\n", "ragged rows: sequence 'b' has length 0"),
        ("CLUSTAL\na GG\nb GG\nc GG\n\na AU\nc AU\n", "'b' has length 2.*its name is on 1 lines, not 2"),
        (">a\nGGAU\n>b\nMKEL\n", "sequence 'b': 'E' in column 3 .* protein"),
        (">a\nGGAU\n>b\nGGé1\n", "sequence 'b': 'é' in column 3"),
        ("# STOCKHOLM 1.0\na GG\nb\n//", "line 3: expected a name and then its row"),
        ("# STOCKHOLM 1.0\na GG\nb GG\n", "cut short"),
        ("# STOCKHOLM 1.0\na GG\nb GG\n//\n# STOCKHOLM 1.0\na GG\n//", "line 6: a second alignment"),
        (f">a\n{'A' * 50_001}\n>b\n{'A' * 50_001}", "50,001 columns are over the limit"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_is_named(text, message):
    with pytest.raises(UserError, match=message):
        parse(text)


def test_too_many_sequences_are_refused_without_reading_them_all():
    lines = (line for k in range(10**9) for line in (f">{k}", "ACGU"))
    with pytest.raises(UserError, match=f"limit of {formats.MAX_SEQUENCES:,} sequences"):
        parse_alignment(lines)


def test_only_letters_are_pseudoknots():
    assert pseudoknot_pairs(parse_wuss("{[(<_>,<->)]}:~.")) == ()
    assert pseudoknot_pairs(parse_wuss("<<<.AA.>>>.aa")) == ((4, 12), (5, 11))


@given(rnas())
def test_wuss_round_trips_with_the_knots_as_letters(rna):
    text = to_wuss(rna.pairs, len(rna.sequence))
    assert parse_wuss(text) == rna.pairs
    assert {k for k, mark in enumerate(text) if mark.isupper()} == {i for i, _ in pseudoknot_pairs(rna.pairs)}
    assert not set(text) & set("()[]{}")


def test_biopython_reads_the_stockholm_that_we_write(knotted):
    alignment, pairs = knotted
    odd = Alignment(("#=GC x", "//", "two words", *alignment.names[3:]), alignment.rows)
    theirs = AlignIO.read(io.StringIO(format_stockholm(odd, pairs, {"ID": "x"})), "stockholm")
    assert tuple(str(record.seq) for record in theirs) == alignment.rows
    assert parse_wuss(theirs.column_annotations["secondary_structure"]) == pairs


def test_the_consensus_has_gaps_where_most_sequences_do():
    assert consensus_sequence(Alignment(tuple("abcd"), ("GA-U", "GC--", "ACA-", "G--U")).codes()) == "GC-U"
