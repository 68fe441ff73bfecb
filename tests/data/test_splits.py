import random
from collections import Counter
from dataclasses import replace

import pytest

from knotbench.config import load_config
from knotbench.data import cdhit, datasets, settings, splits, synthetic
from knotbench.errors import UserError
from knotbench.files import read_rows
from knotbench.formats.tabular import read_records
from knotbench.knots import pseudoknot_pairs
from knotbench.structure import Rna, canonical_pairs

RNAS = list(synthetic.generate(settings.Synthetic(families=4, members=25)))


def test_synthetic_families_are_seeded_canonical_and_half_knotted():
    assert list(synthetic.generate(settings.Synthetic(families=4, members=25))) == RNAS
    assert all(canonical_pairs(rna.sequence, rna.pairs) == rna.pairs for rna in RNAS)
    assert sum(bool(pseudoknot_pairs(rna.pairs)) for rna in RNAS) == 50


def test_a_draw_follows_the_seed_and_not_the_input_order():
    test = settings.TestSet(draw=0.2)
    assert len(splits.select_test(RNAS, test, 0)) == 20
    assert splits.select_test(RNAS, test, 0) == splits.select_test(RNAS[::-1], test, 0)
    assert splits.select_test(RNAS, test, 0) != splits.select_test(RNAS, test, 1)
    with pytest.raises(UserError, match="wants 1 RNAs of 100-199 nt and there are 0"):
        splits.select_test(RNAS, settings.TestSet(draw=[1, 1]), 0)


def test_each_rna_validates_one_fold_and_a_copy_of_it_never_trains_that_fold():
    rnas, roles = splits.assign_roles(settings.Training(folds=5), [*RNAS, replace(RNAS[0], id="copy")], [])
    folds = [splits.fold_of(rnas, roles, fold) for fold in range(5)]
    assert sorted(rna.id for _, validation in folds for rna in validation) == sorted(rna.id for rna in rnas)
    for training, validation in folds:
        assert {rna.sequence for rna in training}.isdisjoint(rna.sequence for rna in validation)


def test_filters(require):
    require("cd-hit-est")
    base = "".join(random.Random(0).choices("ACGU", k=200))
    given = {
        "a": base[:60],
        "copy": base[:60],
        "part": base[5:50],
        "n": base[60:99] + "N",
        "long": base[100:],
    }
    rnas = [Rna(name, sequence) for name, sequence in {**given, "tiny": "GAAAAC"}.items()]
    dataset = settings.Dataset(path="x", deduplicate=1, drop_unknown_bases=True, max_length=99)
    assert [rna.id for rna in datasets.apply_filters(dataset, rnas).rnas] == ["a", "tiny"]


def test_a_relative_is_dropped_whether_shorter_or_longer(require):
    require("cd-hit-est-2d")
    base = "".join(random.Random(1).choices("ACGU", k=300))
    training = [Rna("shorter", base[:90]), Rna("longer", base[:110]), Rna("other", base[200:])]
    assert [rna.id for rna in cdhit.dissimilar(training, [Rna("test", base[:100])], 0.8)] == ["other"]


@pytest.fixture(scope="module")
def paper(shared, knotbench, tmp_path_factory):
    """The paper preset's real data rules, up to two variants' first folds."""
    folder = tmp_path_factory.mktemp("paper")
    folds = [f"results/paper/work/folds/paper/{name}/fold0/job.json" for name in ("2drna-db", "2drna-80")]
    targets = [*folds, "results/paper/sets/ts0/test.tsv"]
    knotbench("run", *targets, "--preset", "paper", "--mirror", shared / "data", "--directory", folder)
    return folder / "results/paper"


def test_the_papers_counts(shared, paper):
    whole = read_records(paper / "work/datasets/archiveii-paper/records.tsv")
    training = read_records(paper / "experiments/paper/training-all.tsv")
    test = read_records(paper / "sets/archiveii/test.tsv")
    assert sorted(r.id for r in whole) == sorted(
        (shared / "data/archiveii/dmfold2345_ids.txt").read_text().split()
    )
    assert (len(training), len(test), len(splits.balanced(training, load_config({}).balancing))) == (
        2111,
        234,
        3083,
    )
    assert Counter(len(rna.sequence) // 100 for rna in test) == {0: 50, 1: 109, 2: 10, 3: 52, 4: 13}
    assert len(read_records(paper / "sets/ts0/test.tsv")) == 1_305


def test_no_test_rna_reaches_a_real_fold_and_only_training_is_balanced(paper):
    test = {rna.sequence for rna in read_records(paper / "sets/archiveii/test.tsv")}
    files = {f"{p.parts[-3]} {p.stem}": read_records(p) for p in paper.glob("work/folds/paper/*/fold0/*.tsv")}
    assert len(files) == 4
    assert all(test.isdisjoint(rna.sequence for rna in rnas) for rnas in files.values())
    assert set(Counter(files["2drna-db training"]).values()) == {1, 6, 9}
    assert set(Counter(files["2drna-db validation"]).values()) == {1}
    assert len(files["2drna-80 training"]) < 1_200


def test_family_folds_and_pdb_sets_are_the_published_ones(shared):
    config, published = (
        load_config({"preset": "extended"}),
        shared / "data/archiveii/ArchiveII_famfold_splits.csv.gz",
    )
    rows, dataset = read_rows(published), config.datasets["archiveii-families"]
    rnas = datasets.load(dataset, shared / "data/archiveii/archiveII.dbn")
    rnas = datasets.apply_filters(dataset, rnas, {row["id"] for row in rows}).rnas
    for fold in {row["fold"] for row in rows}:
        (test,) = config.experiments[f"family-{fold.lower()}"].tests.values()
        wanted = {row["id"] for row in rows if (row["fold"], row["partition"]) == (fold, "test")}
        assert {rna.id for rna in splits.select_test(rnas, test, 0)} == wanted
    archive = shared / "data/pdb/PDB_dataset.zip"
    assert [len(datasets.load(config.datasets[name], archive)) for name in ("pdb-ts1", "pdb-ts2")] == [67, 39]
