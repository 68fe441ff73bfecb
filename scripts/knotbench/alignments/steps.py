"""What the rules run, from the sources to the predictions."""

import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from knotbench.alignments import ecoli, rfam, thermodynamics
from knotbench.alignments.column_nets import COMPOSITE, Net
from knotbench.alignments.formats import read_alignment
from knotbench.alignments.methods import METHODS, Query, predict
from knotbench.alignments.model import Model
from knotbench.alignments.settings import GREENGENES, RIBOSOMAL, ROLES, CovnetSettings
from knotbench.files import read_json, write_tsv
from knotbench.formats.tabular import read_records, write_predictions, write_records
from knotbench.pipeline.shards import shard_of
from knotbench.scoring import Convention, score
from knotbench.structure import as_pairs
lazy from knotbench.alignments.task import Family, Task
lazy from knotbench.training import trainer
lazy from knotbench.training.checkpoint import Epoch
lazy from knotbench.training.weights import load_weights, save_weights

WEIGHT_DECAY = 0.05


def prepare(
    seeds: Path,
    crw: Path,
    greengenes: Path,
    alignments: list[Path],
    references: list[Path],
    split: Path,
    renumbering: Path,
) -> None:
    """`alignments` and `references` are in the order of ROLES, so that no method need open a structure."""
    by_role = rfam.split(rfam.published_seeds(seeds))
    rows = (
        (seed.reference.id, role, seed.reference.family, *seed.codes.shape, len(seed.reference.pairs))
        for role, members in by_role.items()
        for seed in members
    )
    write_tsv(split, ("id", "role", "cluster", "sequences", "columns", "pairs"), rows)

    codes = read_alignment(greengenes).codes()
    columns_of = ecoli.renumber(ecoli.read_ecoli(crw), codes)
    ecoli.save_renumbering(renumbering, columns_of)
    record = rfam.consensus_record(GREENGENES, codes, as_pairs(columns_of.values()))
    by_role[RIBOSOMAL].append(rfam.Seed(record, codes, is_rrna=True))
    for role, stored, reference in zip(ROLES, alignments, references, strict=True):
        rfam.save_alignments(stored, {seed.reference.id: seed.codes for seed in by_role[role]})
        write_records(reference, (seed.reference for seed in by_role[role]))


def fold(alignments: list[Path], shard: str, output: Path) -> None:
    families = [item for path in alignments for item in rfam.load_alignments(path).items()]
    families.sort(key=lambda item: -Query(item[1]).folding_work())
    own = shard_of(families, shard)
    thermodynamics.save_folded(output, {name: thermodynamics.fold(codes) for name, codes in own})


def train(
    settings: CovnetSettings,
    seed: int,
    alignments: list[Path],
    references: list[Path],
    folded: list[Path],
    weights: Path,
    curve: Path,
) -> None:
    """`alignments` and `references` are for training and then for validation."""
    found = thermodynamics.load_folded(folded)
    training, validation = (
        [Family(codes[rna.id], rna.pairs, found[rna.id].thermodynamics) for rna in rnas]
        for codes, rnas in zip(
            map(rfam.load_alignments, alignments), map(read_records, references), strict=True
        )
    )
    schedule = trainer.Schedule(
        settings.epochs,
        settings.batch,
        settings.rate,
        "linear",
        WEIGHT_DECAY,
        beta2=0.99,
        clip=1,
        keep="last",
    )
    progress = trainer.train(
        lambda: Task(settings, training, validation), schedule, seed, name=f"covnet {seed}"
    )
    write_tsv(curve, Epoch._fields, progress.curve)
    save_weights(weights, progress.weights, settings.model_dump())


def assemble(
    synthetic: bool,
    members: list[Path],
    composite: Path,
    alignments: Path,
    references: Path,
    folded: list[Path],
    model: Path,
    choices: Path,
) -> None:
    """Gather the weights, and give each method the decoding with the best F1 on these validation families."""
    weights, settings = zip(*map(load_weights, members), strict=True)
    net = Net(COMPOSITE, np.array(read_json(composite)))
    untuned = Model(CovnetSettings(**settings[0]), list(weights), net, synthetic)
    rnas, codes = read_records(references), rfam.load_alignments(alignments)
    found = thermodynamics.load_folded(folded)
    queries = [Query(codes[rna.id], found[rna.id].thermodynamics) for rna in rnas]
    decoding, rows = {}, []
    for name, method in METHODS.items():
        scores = [method.score(query, untuned) for query in queries]
        f1 = {
            choice: score(rnas, [method.decode(one, *choice) for one in scores], Convention("all"))["f1"]
            for choice in method.choices
        }
        decoding[name] = list(best := max(f1, key=f1.__getitem__))
        rows += [(name, " ".join(f"{x:g}" for x in c), round(f1[c], 4), int(c == best)) for c in f1]
    write_tsv(choices, ("method", "decoding", "validation_f1", "chosen"), rows)
    replace(untuned, decoding=decoding).save(model)


def predict_all(
    methods: list[str],
    model: Path,
    alignments: Path,
    folded: list[Path],
    predictions: list[Path],
    costs: list[Path],
) -> None:
    """A method's time includes that of the thermodynamics it uses, but not that of loading its code."""
    loaded, found = Model.load(model), thermodynamics.load_folded(folded)
    queries = {
        key: Query(codes, found[key].thermodynamics)
        for key, codes in rfam.load_alignments(alignments).items()
    }
    for name, prediction, cost in zip(methods, predictions, costs, strict=True):
        predict(name, min(queries.values(), key=Query.folding_work), loaded)
        structures, rows = {}, []
        for key, query in queries.items():
            start = time.process_time()
            structures[key], _ = predict(name, query, loaded)
            seconds = time.process_time() - start + sum(found[key].seconds[: METHODS[name].folded_parts])
            rows.append((key, round(seconds, 5), 0))
        write_predictions(prediction, structures)
        write_tsv(cost, ("id", "cpu_seconds", "failed"), rows)
