"""The config sections for sources, data sets and experiments."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, field_validator, model_validator

from knotbench.strict import Identity, Name, Strict, UserPath


def _require_one(section: Strict, *keys: str) -> None:
    if sum(getattr(section, key) is not None for key in keys) != 1:
        raise ValueError(f"give exactly one of {', '.join(keys)}; set an inherited one to null")


class Source(Strict):
    """A file to download. `file` is its place in a mirror, where it may also lie gzipped.

    `members` is a list in the package. With it, `file` is a tar archive of those files of the folder at
    `url`, and `sha256` is that of their content.
    """

    file: str = Field(pattern=r"^\w[\w.-]*(/\w[\w.-]*)*$")
    url: str
    members: str | None = None
    sha256: str = Field(pattern="^[0-9a-f]{64}$")


class Synthetic(Strict):
    """Seeded families. Sets with one `seed` share their families, and `sample` draws other members."""

    seed: NonNegativeInt = 0
    sample: NonNegativeInt = 0
    families: int = Field(ge=1, le=1000)
    members: int = Field(ge=1, le=10_000)


class Dataset(Strict):
    source: Name | None = None
    path: UserPath | None = None
    synthetic: Synthetic | None = None
    pdb_part: Literal["TR1", "VL1", "TS1", "TS2"] | None = None
    ids_from: Name | None = None
    types: Literal["archiveii", "bprna"] | UserPath | None = Field(None, union_mode="left_to_right")
    keep_types: list[str] | None = None
    deduplicate: Identity | None = None
    drop_unknown_bases: bool = False
    min_length: PositiveInt | None = None
    max_length: PositiveInt | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        _require_one(self, "source", "path", "synthetic")
        if self.min_length and self.max_length and self.min_length > self.max_length:
            raise ValueError("min_length is above max_length")
        return self


class TestSet(Strict):
    """Another data set whole, or a part of the training data set: a seeded draw, or one RNA type."""

    dataset: Name | None = None
    draw: list[NonNegativeInt] | Annotated[float, Field(gt=0, lt=1)] | None = None
    type: str | None = None
    overlap: Literal["remove", "keep"] = "remove"
    pool: Name | None = None
    note: str = ""
    published: dict[Name, dict[Literal["sty", "ppv", "mcc", "f1", "knot_mcc"], float]] | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        _require_one(self, "dataset", "draw", "type")
        if self.overlap == "keep" and not self.dataset:
            raise ValueError("a test set cut from the training data must be removed from it")
        return self


class Training(Strict):
    """Validation is by `folds`, unless a `validation` data set or a `validation_type` is named."""

    train: Name | None = None
    validation: Name | None = None
    validation_type: str | None = None
    folds: int = Field(10, ge=2, le=100)
    seed: int = Field(0, ge=0, lt=2**31)


class Experiment(Training):
    tests: dict[Name, TestSet] = Field(min_length=1)
    skip_methods: list[Name] = Field(default_factory=list)

    @field_validator("tests", mode="before")
    @classmethod
    def _null_removes(cls, tests: object) -> object:
        return {k: v for k, v in tests.items() if v is not None} if isinstance(tests, dict) else tests

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.validation and self.validation_type:
            raise ValueError("give validation or validation_type, not both")
        if not self.train and not all(test.dataset for test in self.tests.values()):
            raise ValueError("`draw` and `type` cut a test set from `train`, which is not set")
        return self


class Band(Strict):
    """Training RNAs of these lengths appear `copies` times in all."""

    min_length: PositiveInt
    max_length: PositiveInt
    copies: int = Field(ge=1, le=100)
