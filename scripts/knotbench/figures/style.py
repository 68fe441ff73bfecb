"""The shared look of every figure, and how figures are saved."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib as mpl
from cycler import cycler
from matplotlib.figure import Figure

from knotbench.files import atomic

# Okabe and Ito's palette.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY, YELLOW = COLOURS = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#CC79A7",
    "#56B4E9",
    "#F0E442",
)
GREY, INK = "#8a8a8a", "#222222"
COLOUR_MAP = "viridis"

mpl.rcParams.update(
    {
        "axes.prop_cycle": cycler(color=[*COLOURS[:6], INK])
        + cycler(marker=["o", "s", "^", "D", "v", "P", "X"]),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlelocation": "left",
        "axes.titlesize": 11,
        "font.size": 9.5,
        "image.cmap": COLOUR_MAP,
        "legend.frameon": False,
        "lines.markersize": 4,
        "savefig.dpi": 150,
        "svg.hashsalt": "knotbench",
        "text.parse_math": False,  # Names may hold dollar signs.
    }
)


class Plate(NamedTuple):
    """A saved figure. `path` is its SVG file."""

    path: Path
    caption: str


def new_figure(
    width: float, height: float, rows: int = 1, columns: int = 1, **options: Any
) -> tuple[Figure, Any]:
    """A figure of this size in inches, and its axes."""
    figure = Figure((width, height), layout="constrained")
    return figure, figure.subplots(rows, columns, **options)


def save_figure(figure: Figure, folder: Path, name: str, formats: Sequence[str] = ("svg", "png")) -> Path:
    """Write the figure in each format, and return the first file."""
    for form in formats:
        with atomic(folder / f"{name}.{form}") as scratch:
            figure.savefig(scratch, format=form, metadata={"Date": None} if form == "svg" else None)
    return folder / f"{name}.{formats[0]}"
