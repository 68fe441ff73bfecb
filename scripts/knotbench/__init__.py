"""A benchmark and a predictor for RNA secondary structure with pseudoknots."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from knotbench.api import Rna, UserError, predict, read, score, write

__version__ = "0.1.0"
__all__ = ["Rna", "UserError", "predict", "read", "score", "write"]


def __getattr__(name: str) -> Any:
    """The API loads on first use, so that commands start quickly and training imports little."""
    if name not in __all__:
        raise AttributeError(f"module 'knotbench' has no attribute {name!r}")
    from knotbench import api

    return getattr(api, name)
