"""The paper's two networks as methods."""

from typing import Any, ClassVar, Literal

from pydantic import Field

from knotbench.methods.base import Network
from knotbench.sparse import Sparse
from knotbench.structure import Pairs
from knotbench.twodrna.decode import LONGEST_RNA, PROBABILITY_FLOOR, decode
lazy from knotbench.dmfold.ibpmp import decode as correct


class TwoDRna(Network):
    module: ClassVar[str] = "knotbench.twodrna.task"
    paper: ClassVar[dict[str, int]] = {"width": 32, "folds": 10, "epochs": 30}
    gives_probabilities: ClassVar[bool] = True

    kind: Literal["2drna"]
    width: int = Field(ge=1, le=128)
    decay: Literal["none", "linear"] = "none"
    cutoff: float = Field(0.5, ge=PROBABILITY_FLOOR, le=1)
    max_length: int = Field(2_000, ge=1, le=LONGEST_RNA)

    def job(self) -> dict[str, Any]:
        return {
            "module": self.module,
            "settings": self.model_dump(include={"width", "cutoff"}),
            "schedule": self.model_dump(include={"epochs", "batch", "rate", "decay"}),
        }

    def decode(self, sequence: str, scores: Sparse) -> Pairs:
        return decode(sequence, scores, self.cutoff)

    def memory_mb(self) -> int:
        return self.base_memory_mb + 30 * self.width

    def training_minutes(self, on_gpu: bool) -> int:
        work = 2 if self.balance else 1  # The paper's copies are of long RNAs: 2.2 times the cells.
        return 10 + self.epochs * work * (2 if on_gpu else max(3, self.width))


class Dmfold(Network):
    module: ClassVar[str] = "knotbench.dmfold.task"
    paper: ClassVar[dict[str, int]] = {"hidden": 300, "layers": 3, "folds": 10, "epochs": 50}

    kind: Literal["dmfold"]
    hidden: int = Field(ge=2, le=1024)
    layers: int = Field(ge=1, le=8)
    decay: Literal["steps", "linear"] = "steps"

    def job(self) -> dict[str, Any]:
        return {
            "module": self.module,
            "settings": self.model_dump(include={"hidden", "layers"}),
            "schedule": self.model_dump(include={"epochs", "batch", "rate", "decay"}) | {"clip": 5.0},
        }

    def decode(self, sequence: str, scores: Sparse) -> Pairs:
        return correct(sequence, scores)

    def training_minutes(self, on_gpu: bool) -> int:
        return 10 + self.epochs * (1 if on_gpu else 5)
