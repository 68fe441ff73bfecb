"""The base of every config section, and the kinds of value that several of them share."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict


class Strict(BaseModel):
    """Rejects unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


def _usable_in_paths(name: str) -> str:
    if not re.fullmatch(r"(?![.\s-])[^/\\{}\x00-\x1f]{1,60}(?<!\s)", name):
        raise ValueError(
            "a name becomes a file name: use 1-60 characters, none of / \\ { }, and no leading . or -"
        )
    return name


def _within_cdhit_range(identity: float) -> float:
    if not 0.8 <= identity <= 1:
        raise ValueError("cd-hit-est takes an identity from 0.8 to 1.0")
    return identity


Name = Annotated[str, AfterValidator(_usable_in_paths)]
Identity = Annotated[float, AfterValidator(_within_cdhit_range)]
UserPath = Annotated[Path, AfterValidator(Path.expanduser)]
