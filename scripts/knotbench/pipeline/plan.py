"""A run's files and the look-ups that its rules need. Paths hold Snakemake wildcards."""

import json
import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from knotbench.config import UNRECORDED, Config
from knotbench.data.settings import Experiment, TestSet
from knotbench.errors import UserError
from knotbench.installation import shipped_or_own
from knotbench.methods.base import Method, Network, Trainable
from knotbench.pipeline.comparison import Comparison
from knotbench.pipeline.shards import shard_names
from knotbench.tables.table import SUFFIXES

SOURCES = "resources"
WHOLE_TRAINING_SET = "all"
# Raise a stage's revision when a change to its code changes its results; Snakemake cannot see that.
REVISIONS = {"data": 1, "features": 1, "scores": 1, "tables": 1, "report": 1, "alignments": 1}
# Settings that a stage's result does not depend on, so that changing them does not rerun it.
_LABELS = {"note", "stand_in_for", "install", "folds"}
_NOT_FOR_TRAINING = _LABELS | {"tolerate_failures", "timeout", "per_call"}


def as_json(value: Any) -> str:
    return json.dumps(to_jsonable_python(value, by_alias=True))


def one_of(names: Iterable[str]) -> str:
    """A wildcard constraint."""
    return "|".join(map(re.escape, names)) or "(?!)"


class Plan:
    def __init__(self, config: Config, folder: str | None = None) -> None:
        self.config = config
        self.folder = folder = folder or f"results/{config.preset}"
        self.work = work = f"{folder}/work"
        self.logs = f"{folder}/logs"
        self.records = f"{work}/datasets/{{dataset}}/records.tsv"
        self.dataset_fasta = f"{work}/datasets/{{dataset}}/sequences.fasta"
        self.summary = f"{work}/datasets/{{dataset}}/summary.json"
        self.clusters = f"{work}/datasets/{{dataset}}/clusters.tsv"
        self.probabilities = f"{work}/datasets/{{dataset}}/pair_probabilities/{{shard}}.npz"
        self.reference = f"{folder}/sets/{{set}}/test.tsv"
        self.test_fasta = f"{folder}/sets/{{set}}/sequences.fasta"
        self.training = f"{folder}/experiments/{{experiment}}/training-{{variant}}.tsv"
        self.roles = f"{folder}/experiments/{{experiment}}/roles.tsv"
        self.fold = f"{work}/folds/{{experiment}}/{{method}}/fold{{fold}}"
        self.model = f"{folder}/models/{{experiment}}/{{method}}/fold{{fold}}"
        self.part = f"{work}/parts/{{set}}/{{method}}/{{part}}.npz"
        self.predictions = f"{folder}/predictions/{{set}}/{{method}}.tsv"
        self.costs = f"{work}/costs/{{set}}/{{method}}.tsv"
        self.audit = f"{work}/audits/{{set}}/{{variant}}.tsv"
        self.results = f"{work}/results/{{set}}.npz"
        self.tables = f"{work}/tables.json"
        self.provenance = f"{folder}/provenance.json"
        self.report = f"{folder}/report.html"

        self.experiments = {name: config.experiments[name] for name in config.run.experiments}
        self.experiment_of = {test: name for name, one in self.experiments.items() for test in one.tests}
        self.shards = shard_names(config.compute.shards)

    # Data

    def test(self, name: str) -> TestSet:
        return self.experiment_with(name).tests[name]

    def experiment_with(self, test: str) -> Experiment:
        return self.experiments[self.experiment_of[test]]

    def dataset_of(self, test: str) -> str:
        dataset = self.test(test).dataset or self.experiment_with(test).train
        assert dataset is not None
        return dataset

    def training_datasets(self, experiment: str) -> list[str]:
        settings = self.experiments[experiment]
        return [name for name in (settings.train, settings.validation) if name]

    @cached_property
    def datasets(self) -> list[str]:
        """Those that this run uses."""
        names = [name for experiment in self.experiments for name in self.training_datasets(experiment)]
        return list(dict.fromkeys(names + [self.dataset_of(test) for test in self.experiment_of]))

    @cached_property
    def sources(self) -> list[str]:
        """Those that this run uses."""
        used = (self.config.datasets[name] for name in self.datasets)
        names = [name for one in used for name in (one.source, one.ids_from) if name]
        return list(
            dict.fromkeys([*names, *(self.config.alignments.sources() if self.config.alignments else ())])
        )

    def source_file(self, name: str | None) -> list[str]:
        """A list of one path, or of none."""
        return [f"{SOURCES}/{self.config.sources[name].file}"] if name else []

    def dataset_files(self, name: str) -> list[Path]:
        """The user's own files behind a data set."""
        dataset = self.config.datasets[name]
        return [path for path in (dataset.path, dataset.types) if isinstance(path, Path)]

    def removed_from_training(self, experiment: str) -> list[str]:
        tests = self.experiments[experiment].tests
        return [self.reference.format(set=name) for name, test in tests.items() if test.overlap == "remove"]

    def probability_shards(self, dataset: str) -> list[str]:
        return [self.probabilities.format(dataset=dataset, shard=shard) for shard in self.shards]

    # Methods

    def method(self, name: str) -> Method:
        return self.config.methods[name]

    def trainable(self, name: str) -> Trainable:
        method = self.method(name)
        assert isinstance(method, Trainable)
        return method

    def methods_on(self, test: str) -> list[str]:
        return self.config.methods_of(self.experiment_of[test])

    def variant(self, name: str) -> str:
        """Which of an experiment's training sets the method learns from."""
        method = self.method(name)
        identity = method.max_identity if isinstance(method, Trainable) else None
        return f"below-{identity}" if identity else WHOLE_TRAINING_SET

    def training_of(self, experiment: str, name: str) -> str:
        return self.training.format(experiment=experiment, variant=self.variant(name))

    def method_settings(self, name: str, training: bool = False) -> str:
        unused = _NOT_FOR_TRAINING if training else _LABELS
        return self.method(name).model_dump_json(exclude=unused, by_alias=True)

    def method_environment(self, name: str) -> str | None:
        path = self.method(name).conda_environment()
        return str(shipped_or_own(path)) if path else None

    def job(self, experiment: str, name: str, fold: int) -> str:
        method = self.trainable(name)
        seed = (self.experiments[experiment].seed * 1_000 + method.seed) * 1_000 + fold
        return as_json({"name": f"{name} ({experiment}, fold {fold})", "seed": seed, **method.job()})

    def models(self, experiment: str, name: str) -> list[str]:
        method = self.method(name)
        folds = range(method.folds if isinstance(method, Trainable) else 0)
        return [self.model.format(experiment=experiment, method=name, fold=fold) for fold in folds]

    def jobs(self, experiment: str, name: str) -> list[str]:
        folds = range(len(self.models(experiment, name)))
        return [f"{self.fold}/job.json".format(experiment=experiment, method=name, fold=k) for k in folds]

    def finished_folds(self, test: str, name: str) -> dict[int, Path]:
        """A network's scores that were made elsewhere, by fold."""
        method = self.method(name)
        if not (self.config.finished_folds and isinstance(method, Network)):
            return {}
        folder = shipped_or_own(self.config.finished_folds) / test / name
        return {k: path for k in range(method.folds) if (path := folder / f"fold{k}.npz").exists()}

    def parts(self, test: str, name: str) -> list[str]:
        """A trained method's work is split by fold, and any other's by shard. Finished folds are left out."""
        method, finished = self.method(name), self.finished_folds(test, name)
        if isinstance(method, Trainable):
            parts = [f"fold{k}" for k in range(method.folds) if k not in finished]
        else:
            parts = shard_names(1) if method.scored_as_given else self.shards
        return [self.part.format(set=test, method=name, part=part) for part in parts]

    # Tables

    def _comparison(self, name: str, tests: list[str]) -> Comparison:
        methods = [m for m in self.methods_on(tests[0]) if all(m in self.methods_on(test) for test in tests)]
        datasets = [self.config.datasets[self.dataset_of(test)] for test in tests]
        notes = [f"The RNAs of {', '.join(tests)} together."] * (tests != [name])
        return Comparison(
            name=name,
            sets=tests,
            labels={method: self.method(method).label() for method in methods},
            trained=[method for method in methods if isinstance(self.method(method), Trainable)],
            keeps_overlap=any(self.test(test).overlap == "keep" for test in tests),
            synthetic=any(dataset.synthetic for dataset in datasets),
            notes=notes + list(dict.fromkeys(filter(None, (self.test(test).note for test in tests)))),
            published=to_jsonable_python(self.test(name).published or {}) if tests == [name] else {},
        )

    @cached_property
    def comparisons(self) -> list[Comparison]:
        """The test sets that stand alone, then the pools, then the pools' members."""
        pools: dict[str, list[str]] = {}
        for test in self.experiment_of:
            if pool := self.test(test).pool:
                pools.setdefault(pool, []).append(test)
        alone = [(test, [test]) for test in self.experiment_of if not self.test(test).pool]
        members = [(test, [test]) for tests in pools.values() for test in tests]
        return [self._comparison(name, tests) for name, tests in (*alone, *pools.items(), *members)]

    def table_files(self) -> list[str]:
        names = [f"tables/{name}" for one in self.comparisons for name in one.table_names()]
        if repeated := {name for name in names if names.count(name) > 1}:
            raise UserError(f"two test sets or pools would both write {min(repeated)}; rename one")
        names += [
            "audit/leakage",
            "audit/datasets",
            *(f"audit/{c.name}_paired_tests" for c in self.comparisons),
        ]
        return [f"{self.folder}/{name}.{suffix}" for name in names for suffix in SUFFIXES]

    def split_files(self) -> list[str]:
        trained = [name for name, experiment in self.experiments.items() if experiment.train]
        training = [
            self.training_of(name, method) for name in trained for method in self.config.methods_of(name)
        ]
        return [*dict.fromkeys(training), *(self.reference.format(set=test) for test in self.experiment_of)]

    def recorded_config(self) -> dict[str, Any]:
        """The settings that the results depend on, as `config.recorded_config` reads them back."""
        skipped = [name for experiment in self.experiments.values() for name in experiment.skip_methods]
        used = {
            "sources": self.sources,
            "datasets": self.datasets,
            "experiments": self.config.run.experiments,
            "methods": self.config.run.methods + skipped,
        }
        settings = self.config.model_dump(mode="json", by_alias=True, exclude=UNRECORDED)
        return settings | {
            section: {name: settings[section][name] for name in used[section]} for section in used
        }
