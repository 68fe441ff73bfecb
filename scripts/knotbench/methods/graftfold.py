"""Graftfold, and its control: the templates' vote with no learning."""

from pathlib import Path
from typing import Any, ClassVar, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from knotbench.decoders import greedy
from knotbench.errors import UserError
from knotbench.graftfold.decode import decode
from knotbench.graftfold.grafts import LONGEST_RNA
from knotbench.graftfold.paths import RELEASED_MODEL, TEST_GRAFTS, TRAINING_GRAFTS
from knotbench.methods.base import Context, Predictor, Trainable
from knotbench.sparse import Sparse
from knotbench.structure import Pairs, encode
lazy from knotbench.graftfold.predictor import grafting_predictor
lazy from knotbench.pipeline.plan import Plan
lazy from knotbench.training.job import load_model

TASK = "knotbench.graftfold.task"


def _shards(plan: Plan, pattern: str, **wildcards: str) -> list[str]:
    return [f"{plan.work}/{pattern.format(shard=shard, **wildcards)}" for shard in plan.shards]


class Grafting(Trainable):
    """A method whose templates are its experiment's training set."""

    revision: ClassVar[int] = 2
    gives_probabilities: ClassVar[bool] = True
    released: ClassVar[bool] = True

    max_length: int = Field(LONGEST_RNA, ge=1, le=LONGEST_RNA)

    def extra_inputs(
        self, plan: Plan, name: str, experiment: str, test_set: str | None
    ) -> dict[str, list[str]]:
        if test_set is None:
            return {}
        return {"grafts": _shards(plan, TEST_GRAFTS, set=test_set, variant=plan.variant(name))}


class Template(Grafting):
    kind: Literal["template"]
    cutoff: float = Field(0.4, gt=0, le=1)

    def train(self, fold: Path, model: Path) -> None:
        """There is nothing to learn: the model is the training set."""

    def training_minutes(self, on_gpu: bool) -> int:
        return 5

    def predictor(self, context: Context) -> Predictor:
        if not context.templates:
            raise UserError("the template method is nothing but its templates; leave out --no-templates")
        return grafting_predictor(context, lambda sequence, _, grafts: grafts.vote(encode(sequence)))

    def decode(self, sequence: str, scores: Sparse) -> Pairs:
        return greedy(scores, self.cutoff)


class Graftfold(Grafting):
    kind: Literal["graftfold"]
    width: int = Field(32, ge=4, le=256)
    rounds: int = Field(4, ge=1, le=16)
    epochs: PositiveInt = 5
    batch: PositiveInt = 8
    rate: PositiveFloat = 0.005

    def extra_inputs(
        self, plan: Plan, name: str, experiment: str, test_set: str | None
    ) -> dict[str, list[str]]:
        if test_set is not None:
            return super().extra_inputs(plan, name, experiment, test_set)
        return {
            view: _shards(plan, TRAINING_GRAFTS, experiment=experiment, variant=plan.variant(name), view=view)
            for view in ("near", "far")
        }

    def job(self) -> dict[str, Any]:
        fixed = {"decay": "linear", "weight_decay": 0.02, "beta2": 0.98, "clip": 1.0, "keep": "last"}
        return {
            "module": TASK,
            "settings": self.model_dump(include={"width", "rounds"}),
            "schedule": self.model_dump(include={"epochs", "batch", "rate"}) | fixed,
        }

    def training_minutes(self, on_gpu: bool) -> int:
        return 10 + self.epochs * self.rounds * self.width // 32

    def predictor(self, context: Context) -> Predictor:
        return grafting_predictor(context, load_model(context.model or RELEASED_MODEL, TASK))

    def decode(self, sequence: str, scores: Sparse) -> Pairs:
        return decode(scores)
