import pytest

from knotbench.config import load_config
from knotbench.data.settings import Source
from knotbench.errors import UserError
from knotbench.files import read_json, sha256
from knotbench.folding import Folding
from knotbench.formats.dotbracket import parse_brackets
from knotbench.formats.tabular import write_records
from knotbench.graftfold import steps
from knotbench.graftfold.paths import RELEASED_MODEL, RELEASED_SOURCE
from knotbench.graftfold.released import cache_folder, released_library
from knotbench.knots import crossing_pairs
from knotbench.scoring import score
from knotbench.structure import Rna

YEAST_PHE = Rna(
    "tRNA-Phe",
    "GCGGAUUUAGCUCAGUUGGGAGAGCGCCAGACUGAAGAUCUGGAGGUCCUGUGUUCGAUCCACAGAAUUCGCACCA",
    parse_brackets("(((((((..((((........)))).(((((.......))))).....(((((.......))))))))))))...."),
)


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def model(tmp_path, families):
    """A release whose source is in the mirror `tmp_path`, and has no address to download from."""
    write_records(tmp_path / "known.tsv", families)
    source = Source(file="known.tsv", url="nowhere", sha256=sha256(tmp_path / "known.tsv"))
    steps.release(RELEASED_MODEL, source, tmp_path / "model")
    return tmp_path / "model"


def test_the_library_is_built_once_and_again_if_damaged(tmp_path, model, library):
    assert released_library(tmp_path, model).ids == library.ids
    assert released_library(None, model).ids == library.ids
    (cached,) = cache_folder().iterdir()
    cached.write_bytes(cached.read_bytes()[:500])
    assert released_library(tmp_path, model).ids == library.ids


def test_a_cache_that_cannot_be_written_only_warns(tmp_path, model, library, caplog):
    (tmp_path / "cache").write_text("a file where the folder should be")
    assert released_library(tmp_path, model).ids == library.ids
    assert "XDG_CACHE_HOME" in caplog.text


def test_an_absent_or_corrupt_source_names_the_ways_out(tmp_path, model):
    with pytest.raises(UserError, match=r"--mirror DIR.*known\.tsv.*--no-templates"):
        released_library(None, model)
    (tmp_path / "known.tsv").write_text("id\tsequence\tpairs\n")
    with pytest.raises(UserError, match="corrupt"):
        released_library(tmp_path, model)
    assert not cache_folder().exists()


def test_the_release_is_small_and_names_the_configured_tr0():
    assert sum(path.stat().st_size for path in RELEASED_MODEL.iterdir()) < 3e6
    assert read_json(RELEASED_MODEL / RELEASED_SOURCE) == load_config({}).sources["tr0"].model_dump()


def test_the_released_weights_fold_unseen_families_without_templates(families):
    nested = [rna for rna in families[::4] if not crossing_pairs(rna.pairs)]
    folded = Folding("graftfold", templates=False).fold(nested)
    assert score(nested, [one.rna.pairs for one in folded])["f1"] > 0.7
    with pytest.raises(UserError, match="--no-templates"):
        Folding("template", templates=False).fold([YEAST_PHE])


def test_the_released_library_knows_trnas(shared):
    (folded,) = Folding("graftfold", mirror=shared / "data").fold([YEAST_PHE])
    assert folded.rna.pairs == YEAST_PHE.pairs
    assert folded.remarks["nearest_template"].startswith("bpRNA_")
