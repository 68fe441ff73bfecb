import gzip
import random
import shutil
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

import knotbench
from knotbench.errors import UserError
from knotbench.formats.reader import SEQUENCES, read
from knotbench.formats.writer import FORMATS
from knotbench.structure import MAX_LENGTH, Rna, check_within
from tests.strategies import rnas

SEQUENCE = "GGGGAUAUGAAAAUAUCCCC"
CT_ROWS = "1 G 0 2 6 1\n2 A 1 3 0 2\n3 A 2 4 0 3\n4 A 3 5 0 4\n5 A 4 6 0 5\n6 C 5 0 1 6\n"
UNPAIRED_ROWS = CT_ROWS.replace("2 6 1", "2 0 1").replace("0 1 6", "0 0 6")
LADDER = Rna("ladder", "G" * 12 + "C" * 12, tuple((k, k + 12) for k in range(12)))


@pytest.fixture
def load(tmp_path):
    def load(content, name="in.txt", needs=SEQUENCES):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read(tmp_path / name, needs)

    return load


@pytest.mark.parametrize(
    "text",
    [
        f">a\n{SEQUENCE.replace('U', 'T')}\n",
        f">a\n{SEQUENCE.lower()}\n",
        f">a\n{SEQUENCE[:7]}\n{SEQUENCE[7:]}\n",
        f"\n>a\n\n{SEQUENCE}\n\n",
        f">a\r\n{SEQUENCE}\r\n",
        f"\ufeff>a\n{SEQUENCE}\n",
        f">a\n{SEQUENCE}",
        f"; comment\n> a \n{SEQUENCE[:10]} {SEQUENCE[10:]}\t\n",
    ],
)
def test_untidy_fasta_reads_as_the_clean_file(load, text):
    assert load(text) == load(gzip.compress(text.encode()), "in.fa.gz") == [Rna("a", SEQUENCE)]


@pytest.mark.parametrize(
    "lines",
    [
        "((((....)))) ( -5.40)",
        "((((....))))(-5.40)",
        "((((....))))\t-5.4",
        "((((....\n))))",
        "<<<<....\n>>>>",
        "((((....)))) ( -5.40)\n((({....}))) [ -5.60]\n frequency of mfe structure in ensemble 0.7",
    ],
)
def test_a_dot_bracket_with_energy_wrapping_or_alternatives(load, lines):
    assert load(f">a\nGGGGAAAACCCC\n{lines}\n>b\nA\n.\n")[0].pairs == ((0, 11), (1, 10), (2, 9), (3, 8))


@pytest.mark.parametrize("title", ["ENERGY = -1.2  x y", "dG = -9.80 [initially -9.80] x y", "x y"])
def test_ct_gives_the_first_of_several_structures(load, title):
    assert load(f" 6 {title}\n{CT_ROWS}6 {title.replace('-', '')}\n{UNPAIRED_ROWS}") == [
        Rna("x y", "GAAAAC", ((0, 5),))
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (">p\nMKVLAAGE\n", r"'p' \(line 1\): 'L' at position 4 .* protein"),
        (">p\n" + "MKVHRDSW" * 4, "'p'.* position 1, .* protein"),
        (">g\nACG-U\n", "'g'.* position 4 is an alignment gap"),
        (">g\n..ACG.U\n", "'g'.* position 1 is an alignment gap"),
        (">a\n>b\nACGU\n", "'a'.* empty"),
        ("", "no records"),
        (">\nACGU\n", "line 1: .* no id"),
        (">a\nAC\n>b\nAC\n>a\nGG\n", "'a': line 1 and line 5"),
        (">a\nGGGAAACCC\n(((...)).\n", "position 1 is never closed"),
        (">a\nGGGAAACCC\n.((...)))\n", "position 9 closes nothing"),
        (">a\nGGGAAACCC\n((...))\n", "ends at position 7 and the sequence at 9"),
        (">a\nGGGAAACCC\n((...))\n>b.1\nA\n.\n", "ends at position 7 and the sequence at 9"),
        ("6 x\n" + CT_ROWS.replace("0 1 6", "0 2 6"), "base 1 names partner 6, but base 6 names 2"),
        ("7 x\n" + CT_ROWS, "ends at base 6, and its header says 7"),
        ("5 x\n" + UNPAIRED_ROWS, "line 7"),
        ("1 G 9\n2 A 0\n", "base 1 cannot pair with 9"),
        ("id\tsequence\tpairs\na\tGAAAC\t1-6\n", "'a': pair 1-6 does not fit"),
        ("id\tsequence\tpairs\na\tGAAAC\t0-4\n", "count from 1"),
        ("GGGAAACCC\nGGGAAAACCC\n" + ">b\nA\n", "line 2: .* '>'"),
        (">a\nACGU".encode("utf-16"), "not UTF-8"),
        pytest.param(">a\n" + "A" * (MAX_LENGTH + 1), "limit of 50,000", id="too long"),
    ],
)
def test_errors_name_file_record_and_place(load, text, message):
    with pytest.raises(UserError, match=rf"in\.txt: .*{message}"):
        load(text)


@pytest.mark.parametrize("form", FORMATS)
@given(records=st.lists(rnas(), min_size=1, max_size=3, unique_by=lambda rna: rna.id))
def test_round_trip_through_a_file(tmp_path_factory, form, records):
    path = tmp_path_factory.getbasetemp() / f"round.{form}"
    knotbench.write(path, records)
    assert knotbench.read(path) == records


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
def test_awkward_ids_and_deep_knots_survive_a_folder_or_archive(tmp_path, form, packing):
    names = [
        "../up",
        "/abs",
        "a b",
        "a_b",
        "A_B",
        "é:$(x)",
        ".",
        "-rf",
        "=1+1",
        "v1.2",
        "x" * 300,
        "structure",
    ]
    records = [Rna(name, LADDER.sequence, LADDER.pairs) for name in names]
    knotbench.write(f"{tmp_path}/out/", records, form)
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert len({path.name.lower() for path in (tmp_path / "out").iterdir()}) == len(names)
    source = (
        shutil.make_archive(tmp_path / "packed", packing, tmp_path, "out") if packing else tmp_path / "out"
    )
    assert set(knotbench.read(source)) == set(records)


def test_in_a_folder_a_ct_file_is_named_by_its_file_name(tmp_path):
    for name in ("a.1.ct", "b.ct", "._b.ct"):
        (tmp_path / name).write_text(f"6 RNA\n{CT_ROWS}")
    (tmp_path / "types.csv").write_text("id,type\n")
    assert [rna.id for rna in read(tmp_path)] == ["a.1", "b"]


def test_a_formula_is_written_as_text(tmp_path):
    knotbench.write(tmp_path / "a.tsv", [Rna("=1+1", "A")])
    assert (tmp_path / "a.tsv").read_text().splitlines()[1] == "'=1+1\tA\t"


@pytest.mark.parametrize("suffix", [*FORMATS, "ct.gz", "zip", "tar.gz"])
def test_damaged_files_give_valid_records_or_a_clear_error(tmp_path, suffix):
    records = [LADDER, Rna("b", SEQUENCE, ((0, 19), (1, 18)))]
    path, rng = tmp_path / f"fuzzed.{suffix}", random.Random(suffix)
    if packing := {"zip": "zip", "tar.gz": "gztar"}.get(suffix):
        knotbench.write(f"{tmp_path}/members/", records, "ct")
        shutil.make_archive(tmp_path / "fuzzed", packing, tmp_path / "members")
    else:
        knotbench.write(path, records)
    clean, refused = path.read_bytes(), 1_000
    for _ in range(1_000):
        damaged = bytearray(clean)
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(damaged) + 1)
            noise = [b"", rng.randbytes(1), "²".encode(), *(bytes([c]) for c in b'\n\t >(),"-09')]
            damaged[at : at + rng.choice((0, 1, 1, 9))] = rng.choice(noise)
        path.write_bytes(damaged)
        found = []
        with suppress(UserError):
            found, refused = read(path), refused - 1
        for rna in found:
            check_within(rna.pairs, len(rna.sequence))
    assert refused > 300


def test_archiveiis_ct_files_agree_with_its_dot_brackets(shared):
    from_ct = read(shared / "data/archiveii/archiveII.repacked.tar.gz")
    assert len(from_ct) == 3_975
    assert set(read(shared / "data/archiveii/archiveII.dbn")) <= set(from_ct)


def test_a_spreadsheets_table_reads_as_the_clean_one(load):
    saved = '\ufeffsep=;\r\nMy RNAs;;\r\n ID ;Sequence;Pairs\r\n;;\r\n"a;b";gaaaac;1-6\r\n'
    assert load(saved, "in.csv") == [Rna("a;b", "GAAAAC", ((0, 5),))]
