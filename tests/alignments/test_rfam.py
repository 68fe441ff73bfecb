import hashlib
import tarfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knotbench.alignments import rfam
from knotbench.alignments.settings import RIBOSOMAL, TEST, TRAINING, VALIDATION
from knotbench.config import load_config
from knotbench.data import repack, sources
from knotbench.data.settings import Source
from knotbench.errors import UserError
from knotbench.files import read_rows
from knotbench.structure import Rna

clans = st.sampled_from([*rfam.SSU_AND_LSU, *(f"CL{k:05}" for k in range(12))])


@given(st.lists(st.tuples(clans, st.sampled_from([3, 10]), st.booleans()), max_size=30))
def test_no_clan_has_two_roles_and_no_rrna_is_learnt_from(families):
    seeds = [
        rfam.Seed(Rna(str(k), "N", family=clan), np.zeros((size, 1), np.uint8), is_rrna)
        for k, (clan, size, is_rrna) in enumerate(families)
    ]
    split = rfam.split(seeds)
    used = [{seed.reference.family for seed in members} for members in split.values()]
    assert sum(map(len, used)) == len(set().union(*used))
    for seed in split[TRAINING] + split[VALIDATION]:
        assert not seed.is_rrna and seed.reference.family not in rfam.SSU_AND_LSU
    assert all(len(seed.codes) >= 10 for seed in split[TEST] + split[VALIDATION])
    scorable = [seed for seed in seeds if len(seed.codes) >= 10 and not seed.is_rrna]
    assert {seed.reference.id for seed in scorable} <= {
        s.reference.id for part in split.values() for s in part
    }


def test_rfam_is_read_as_its_index_says_and_the_member_list_is_complete(real):
    seeds = list(rfam.published_seeds(real / "rfam14.2_seeds.tar.xz"))
    index = {row["accession"]: row for row in read_rows(real / "rfam14.2_index.tsv")}
    for rna, codes, _ in seeds:
        row = index[rna.id]
        assert (*codes.shape, len(rna.pairs)) == tuple(
            int(row[key]) for key in ("sequences", "length", "pairs")
        )
        assert rna.family == (row["clan"] or rna.id)
    assert sorted(f"{seed.reference.id}.txt" for seed in seeds) == repack.listed(
        "alignments/members/rfam.txt"
    )
    sizes = {role: len(members) for role, members in rfam.split(seeds).items()}
    assert sizes == {TRAINING: 459, VALIDATION: 77, TEST: 168, RIBOSOMAL: 8}


@pytest.mark.parametrize("name", ["rfam", "crw", "greengenes"])
def test_the_mirror_has_the_pinned_content(shared, name):
    source = load_config({}).sources[name]
    assert sources.checksum(source, shared / "data" / source.file) == source.sha256


@pytest.fixture
def upstream(tmp_path, monkeypatch):
    """A repacked source, and the files by URL that stand in for its download."""
    files = {"folder/a.txt": b"one", "folder/b.txt": b"two"}
    monkeypatch.setattr(sources, "_download", lambda url, target: target.write_bytes(files[url]))
    (tmp_path / "members.txt").write_text("a.txt\nb.txt\n")
    listing = "".join(f"{hashlib.sha256(content).hexdigest()}  {url[7:]}\n" for url, content in files.items())
    digest = hashlib.sha256(listing.encode()).hexdigest()
    return Source(file="x.tar.xz", url="folder", members=str(tmp_path / "members.txt"), sha256=digest), files


def test_a_repack_is_downloaded_member_by_member(upstream, tmp_path):
    sources.fetch(upstream[0], tmp_path / "x.tar.xz", None)
    assert dict(repack.contents(tmp_path / "x.tar.xz")) == {"a.txt": b"one", "b.txt": b"two"}


def test_a_changed_member_is_refused(upstream, tmp_path):
    upstream[1]["folder/b.txt"] = b"too"
    with pytest.raises(UserError, match="corrupt"):
        sources.fetch(upstream[0], tmp_path / "x.tar.xz", None)
    assert not (tmp_path / "x.tar.xz").exists()


def test_a_mirror_may_pack_the_members_differently_but_not_be_damaged(upstream, tmp_path):
    archive = tmp_path / "x.tar.xz"
    with tarfile.open(archive, "w:xz") as tar:
        for name, content in {"b.txt": "two", "README": "", "a.txt": "one"}.items():
            (tmp_path / name).write_text(content)
            tar.add(tmp_path / name, name)
    upstream[1].clear()
    sources.fetch(upstream[0], tmp_path / "out/x.tar.xz", tmp_path)
    archive.write_bytes(archive.read_bytes()[:100])
    with pytest.raises(UserError, match="corrupt"):
        sources.fetch(upstream[0], tmp_path / "out/x.tar.xz", tmp_path)
