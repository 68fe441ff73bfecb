"""The `alignments` section of the config."""

from typing import NamedTuple

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from knotbench.strict import Strict

GREENGENES = "greengenes"
SOURCES = ("rfam", "crw", GREENGENES)
TRAINING, VALIDATION, TEST, RIBOSOMAL = ROLES = ("training", "validation", "test", "ribosomal")


class Ribosomal(NamedTuple):
    """The Rfam families that stand for whole ribosomal RNAs."""

    bacterial_ssu: str
    eukaryotic_ssu: str
    lsu: str


REAL_FAMILIES = Ribosomal("RF00177", "RF01960", "RF02541")
SYNTHETIC_FAMILIES = Ribosomal("synthetic-a", "synthetic-b", "synthetic-c")


class PaperSettings(Strict):
    """The column-pair paper's protocol."""

    sequences: int = Field(ge=2)
    columns: int = Field(ge=2)
    representatives: int = Field(ge=2)
    epochs: PositiveInt
    negatives: int = Field(ge=1, le=1_000_000)
    repeats: int = Field(ge=1, le=100)


class CovnetSettings(Strict):
    members: int = Field(ge=1, le=100)
    width: PositiveInt
    rounds: PositiveInt
    dropout: float = Field(ge=0, lt=1)
    epochs: PositiveInt
    batch: PositiveInt
    rate: PositiveFloat


class PaperRun(Strict):
    """What the paper's experiments depend on."""

    synthetic: bool
    seed: NonNegativeInt
    paper: PaperSettings


class Alignments(PaperRun):
    covnet: CovnetSettings

    def sources(self) -> tuple[str, ...]:
        return () if self.synthetic else SOURCES


def ribosomal_families(synthetic: bool) -> Ribosomal:
    return SYNTHETIC_FAMILIES if synthetic else REAL_FAMILIES


def titled(title: str, synthetic: bool) -> str:
    return f"{title} (synthetic stand-in)" if synthetic else title
