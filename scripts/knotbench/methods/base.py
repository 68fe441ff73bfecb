"""The interface that every method implements, built in or not."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from pydantic import Field, PositiveFloat, PositiveInt

from knotbench.strict import Identity, Strict
from knotbench.structure import MAX_LENGTH, Pairs
lazy from knotbench.pipeline.plan import Plan
lazy from knotbench.sparse import Sparse
lazy from knotbench.training.job import Job, load_model


class Query(NamedTuple):
    """All that a method learns of a test RNA. The probabilities are ViennaRNA's, if it asked for them."""

    id: str
    sequence: str
    pair_probabilities: Sparse | None = None


class Prediction(NamedTuple):
    """`scores` are averaged over folds and then decoded. `remarks` are shown by `knotbench predict`.

    `shared_seconds` is the CPU time that went into this RNA's entries in the extra input files.
    """

    scores: Sparse
    remarks: Mapping[str, object] = {}
    shared_seconds: float = 0.0


class Failure(NamedTuple):
    reason: str


@dataclass(frozen=True)
class Context:
    """Where a predictor runs. Outside the pipeline `model` may be None, and `extras` has no features."""

    model: Path | None = None
    extras: Mapping[str, Sequence[Path]] = field(default_factory=dict)
    mirror: Path | None = None
    templates: bool = True


Predictor = Callable[[Sequence[Query]], Sequence[Prediction | Failure]]


class Method(Strict):
    """A method is its config entry. Keep heavy imports lazy: Snakemake loads this."""

    revision: ClassVar[int] = 1
    """Raise it when a change to the code changes predictions, so that they are made again."""
    uses_pair_probabilities: ClassVar[bool] = False
    gives_probabilities: ClassVar[bool] = False
    """Whether a Prediction's scores are pair probabilities."""
    scored_as_given: ClassVar[bool] = False
    """For predictions made elsewhere: pairs on unknown bases stay, and no CPU time is reported."""
    uses_gpu: ClassVar[bool] = False
    base_memory_mb: ClassVar[int] = 2_000
    """What a job asks for to predict, and the least that it asks for to train."""

    kind: str
    note: str = ""
    stand_in_for: str | None = None
    max_length: int = Field(5_000, ge=1, le=MAX_LENGTH)
    tolerate_failures: bool = False

    def label(self) -> str:
        """What a reader of any table must know about this row."""
        parts = [
            f"stand-in for {self.stand_in_for}" if self.stand_in_for else "",
            self.shrinkage(),
            self.note,
        ]
        return "; ".join(filter(None, parts))

    def shrinkage(self) -> str:
        return ""

    def missing(self) -> str | None:
        """If this method cannot run here, what is lacking and how to get it."""
        return None

    def conda_environment(self) -> Path | None:
        return None

    def programs(self) -> dict[str, str]:
        """What identifies the outside programs that it runs: they have no common way to tell a version."""
        return {}

    def own_files(self) -> list[Path]:
        """Scripts or data of the user's, so that editing one reruns the method."""
        return []

    def extra_inputs(
        self, plan: Plan, name: str, experiment: str, test_set: str | None
    ) -> dict[str, list[str]]:
        """Files of the DAG by name, for predicting `test_set` or, if that is None, for training."""
        return {}

    def records_per_call(self) -> int:
        return 1

    def predictor(self, context: Context) -> Predictor:
        raise NotImplementedError

    def decode(self, sequence: str, scores: Sparse) -> Pairs:
        """By default, the pairs that most folds gave."""
        return scores.where(scores.values > 0.5).pairs()


def each(fold: Callable[[Query], Pairs]) -> Predictor:
    """The predictor of a method that folds one RNA at a time into one structure."""
    return lambda queries: [Prediction(Sparse.certain(fold(query))) for query in queries]


class Trainable(Method):
    """A method that learns: one model for each of the experiment's first `folds` folds."""

    released: ClassVar[bool] = False
    """Whether it can predict with no model, from weights that ship with knotbench."""

    folds: int = Field(1, ge=1, le=100)
    balance: bool = False
    max_identity: Identity | None = None
    seed: int = Field(0, ge=0, lt=2**31)

    def needs_a_run(self) -> bool:
        """A released model learned from all of its data, so it cannot stand for a filtered variant."""
        return not self.released or self.max_identity is not None

    def job(self) -> dict[str, Any]:
        """For the built-in trainer: the `module`, `settings` and `schedule` of a training Job."""
        return {"module": "", "settings": {}, "schedule": {}}

    def train(self, fold: Path, model: Path) -> None:
        """Learn from the prepared folder `fold`, and fill the folder `model`."""
        Job.read(fold).run(model)

    def memory_mb(self) -> int:
        return self.base_memory_mb

    def training_minutes(self, on_gpu: bool) -> int:
        return 120


class Network(Trainable):
    """A network that maps a sequence alone to scores. `paper` holds the sizes that count as full."""

    uses_gpu: ClassVar[bool] = True
    base_memory_mb: ClassVar[int] = 3_000  # A process that uses a GPU takes about 2,400 MB on the host.
    module: ClassVar[str]
    paper: ClassVar[dict[str, int]]

    epochs: PositiveInt
    batch: PositiveInt = 16
    rate: PositiveFloat = 0.002

    def shrinkage(self) -> str:
        smaller = [
            f"{key} {getattr(self, key)} of {full}"
            for key, full in self.paper.items()
            if getattr(self, key) < full
        ]
        return f"shrunk: {', '.join(smaller)}" if smaller else ""

    def predictor(self, context: Context) -> Predictor:
        assert context.model is not None
        scores = load_model(context.model, self.module)
        return lambda queries: [Prediction(found) for found in scores([query.sequence for query in queries])]
