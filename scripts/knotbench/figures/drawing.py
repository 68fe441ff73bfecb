"""Structure drawings: the nested pairs give the layout, and pseudoknots are dashed lines across it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import RNA
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from knotbench.decoders import greedy
from knotbench.figures.style import BLUE, COLOUR_MAP, GREY, INK, RED, new_figure
from knotbench.formats.dotbracket import to_brackets
from knotbench.knots import pseudoknot_pairs
from knotbench.sparse import Sparse
from knotbench.structure import MIN_SPAN, Pair, Pairs, Rna

MAX_LETTERED = 600
KNOT_DASHES = (0, (3, 2))


def layout(nested: Pairs, length: int) -> NDArray[np.float64]:
    """Coordinates (length, 2), with neighbouring bases about one unit apart."""
    # ViennaRNA's layout needs one partner per base, a loop under every pair, and at least one pair.
    usable = greedy(Sparse.certain(tuple((i, j) for i, j in nested if j - i >= MIN_SPAN)), 1)
    if not usable:
        angles = np.arange(length) * 2 * np.pi / (length + 2)
        return np.c_[np.sin(angles), np.cos(angles)] * (length + 2) / (2 * np.pi)
    # RNApuzzler avoids overlaps, which matters where there are letters to read. NAVIEW is more compact.
    RNA.cvar.rna_plot_type = RNA.PLOT_TYPE_PUZZLER if length <= MAX_LETTERED else RNA.PLOT_TYPE_NAVIEW
    places = RNA.get_xy_coordinates(to_brackets(usable, length))
    points = np.array([(places.get(k).X, places.get(k).Y) for k in range(length)])
    return points / np.median(np.linalg.norm(np.diff(points, axis=0), axis=1))


def draw_structure(
    axes: Axes, sequence: str, pairs: Pairs, colours: Mapping[Pair, Any] | None = None
) -> None:
    knots = set(pseudoknot_pairs(pairs))
    points = layout(tuple(pair for pair in pairs if pair not in knots), len(sequence))
    box, inches = axes.get_position(), axes.get_figure(root=True).get_size_inches()  # type: ignore[union-attr]
    unit = min(72 * (inches * (box.width, box.height) / (np.ptp(points, axis=0) + 3)).min(), 20)  # In points.

    axes.plot(*points.T, color=GREY, linewidth=unit / 14, marker="", zorder=1)
    lines = LineCollection(
        [points[list(pair)] for pair in pairs],
        colors=[(colours or {}).get(pair, RED if pair in knots else BLUE) for pair in pairs],
        linestyles=[KNOT_DASHES if pair in knots else "solid" for pair in pairs] or "solid",
        linewidths=[max(unit / (9 if pair in knots else 4), 0.6) for pair in pairs] or 1,
    )
    axes.add_collection(lines)
    if len(sequence) <= MAX_LETTERED:
        axes.scatter(points[:, 0], points[:, 1], s=(0.8 * unit) ** 2, color="white", linewidths=0, zorder=3)
        for base, (x, y) in zip(sequence, points, strict=True):
            axes.text(x, y, base, size=0.72 * unit, color=INK, ha="center", va="center_baseline", zorder=4)
    for label, end, shift in (("5'", 0, -1), ("3'", -1, 1)):
        offset = (shift * max(unit, 8), -max(unit, 8) / 2)
        axes.annotate(label, tuple(points[end]), offset, textcoords="offset points", ha="center", va="center")
    axes.update_datalim([points.min(axis=0) - 1.5, points.max(axis=0) + 1.5])
    axes.set_aspect("equal")
    axes.autoscale_view()
    axes.set_axis_off()


def structure_figure(rna: Rna, confidence: Mapping[Pair, float] | None, subtitle: str = "") -> Figure:
    side = float(np.clip(np.sqrt(len(rna.sequence)) / 1.5, 5, 14))
    figure, axes = new_figure(side + 1, side)
    scale = ScalarMappable(Normalize(0, 1), f"{COLOUR_MAP}_r")
    colours = {pair: scale.cmap(value) for pair, value in (confidence or {}).items()}
    draw_structure(axes, rna.sequence, rna.pairs, colours)
    figure.suptitle(f"{rna.id[:80]}\n{subtitle}".strip(), size=10)
    if confidence:
        figure.colorbar(scale, ax=axes, label="pair probability", shrink=0.5)
    if pseudoknot_pairs(rna.pairs):
        key = Line2D([], [], color=INK if confidence else RED, linestyle=KNOT_DASHES, marker="")
        figure.legend([key], ["pseudoknot pair"], loc="outside lower center")
    return figure
