"""What the scoring, table and report steps are told about a run."""

from typing import Literal

from pydantic import Field

from knotbench.scoring import Convention
from knotbench.strict import Strict


class Scoring(Strict):
    reference: Literal["canonical", "all"]
    slippage: bool
    average: Literal["sequence", "pooled", "family"]
    rank_by: Literal["mcc", "f1"]
    draws: int = Field(ge=100, le=20_000)
    seed: int = Field(ge=0)

    def convention(self) -> Convention:
        return Convention(self.reference, self.slippage, self.average)


class Comparison(Strict):
    """A test set, or a pool of several, with the methods compared on it."""

    name: str
    sets: list[str]
    labels: dict[str, str]
    trained: list[str]
    keeps_overlap: bool
    synthetic: bool
    notes: list[str]
    published: dict[str, dict[str, float]]

    def title(self) -> str:
        return f"{self.name} (synthetic stand-in)" if self.synthetic else self.name

    def flagged(self, method: str) -> str:
        """The method's name with its label in short, for where there is no room for notes."""
        flags = [flag for flag in ("shrunk", "stand-in") if flag in self.labels[method]]
        return f"{method} ({', '.join(flags)})" if flags else method

    def table_name(self, kind: str) -> str:
        """The paper's Table 2 is plain `pseudoknots`."""
        return "pseudoknots" if (self.name, kind) == ("archiveii", "_pseudoknots") else f"{self.name}{kind}"

    def table_names(self) -> list[str]:
        kinds = ["", "_pseudoknots", "_by_type"]
        kinds += ["_unseen", "_unseen_by_type"] if self.keeps_overlap else []
        kinds += ["_by_similarity"] if self.trained else []
        return [self.table_name(kind) for kind in kinds]
