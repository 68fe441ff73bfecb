"""The paper's figures 3 to 7, from the first draw."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from knotbench.alignments.column_nets import COMPOSITE, COUNTS_ONLY, MI_ONLY, descend, squared_errors
from knotbench.alignments.paper.protocol import Trial
from knotbench.alignments.paper.published import EARLY_STOP, EUKARYOTIC, PROKARYOTIC, SAFE_THRESHOLD
from knotbench.figures.drawing import draw_structure
from knotbench.figures.methods import Captioned
from knotbench.figures.style import BLUE, GREY, INK, ORANGE, RED, new_figure
from knotbench.structure import Pair, Rna

PALE = "#dddddd"


def score_histograms(trial: Trial) -> Figure:
    figure, panels = new_figure(10, 3.2, 1, 3, sharey=True)
    paired = trial.examples[PROKARYOTIC].paired
    for axes, design in zip(panels, (COUNTS_ONLY, MI_ONLY, COMPOSITE), strict=True):
        sums = trial.held_out_sums(PROKARYOTIC, design)
        bins = np.histogram_bin_edges(sums, 40)
        axes.hist(sums[~paired], bins, color=ORANGE, alpha=0.75, label="non-pairs", log=True)
        axes.hist(sums[paired], bins, color=BLUE, alpha=0.65, label="base pairs", log=True)
        axes.axvline(0, color=INK, linewidth=0.8, linestyle="--", marker="")
        axes.set(title=design.name, xlabel="weighted sum")
    panels[0].set_ylabel("column pairs")
    panels[0].yaxis.set(major_formatter="{x:g}", minor_formatter="")
    panels[-1].legend()
    return figure


def error_curves(trial: Trial) -> Figure:
    figure, panels = new_figure(9, 3.4, 1, 2, sharey=True)
    examples, held_out = trial.examples[PROKARYOTIC], trial.folds[PROKARYOTIC] == 0
    training = examples.subset(~held_out)
    path = descend(COMPOSITE, training, trial.epochs)
    tests = {"held-out prokaryotic SSU": examples.subset(held_out), EUKARYOTIC: trial.scaled(EUKARYOTIC)}
    for axes, (name, test) in zip(panels, tests.items(), strict=True):
        for label, shown, colour in (("training", training, BLUE), (name, test, ORANGE)):
            errors = squared_errors(COMPOSITE, path, shown) / len(shown.paired)
            axes.plot(np.arange(1, len(path)), errors[1:], color=colour, marker="", label=label)
        axes.set(xlabel="epoch", xscale="log", ylim=(0, 0.27))
        axes.xaxis.set(major_formatter="{x:g}", minor_formatter="")
        axes.legend()
    panels[0].set_ylabel("squared error per example")
    panels[1].axvline(EARLY_STOP, color=GREY, linewidth=0.8, linestyle="--", marker="")
    return figure


def _marked(rna: Rna, scored: Sequence[Pair], chosen: np.ndarray, label: str, colour: str) -> Figure:
    figure, axes = new_figure(9, 8)
    colours = dict.fromkeys(rna.pairs, PALE)
    colours |= {pair: colour if mark else GREY for pair, mark in zip(scored, chosen, strict=True)}
    draw_structure(axes, rna.sequence, rna.pairs, colours)
    axes.collections[0].set_linewidth([2.4 if colours[pair] == colour else 0.8 for pair in rna.pairs])
    keys = {
        f"{label} ({chosen.sum()})": colour,
        f"other pairs ({len(scored) - chosen.sum()})": GREY,
        f"not in the alignment ({len(rna.pairs) - len(scored)})": PALE,
    }
    lines = [Line2D([], [], color=shade, linewidth=3, marker="") for shade in keys.values()]
    figure.legend(lines, keys, loc="outside lower center", ncols=len(keys))
    return figure


def figures(trial: Trial, rna: Rna, scored: Sequence[Pair]) -> Iterator[Captioned]:
    """`scored` are the RNA's pairs, in the order of the trial's prokaryotic base pairs."""
    sums = trial.sums(PROKARYOTIC)[:, : len(scored)]
    yield (
        "column_pair_scores",
        score_histograms(trial),
        "Held-out scores of prokaryotic SSU column pairs (the paper's Figure 3).",
    )
    yield (
        "column_pair_errors",
        error_curves(trial),
        "Error of the composite net as it trains on prokaryotic SSU (Figures 4 and 6). "
        "The dashed line is where the paper stops it for eukaryotic SSU.",
    )
    yield (
        "column_pair_missed",
        _marked(rna, scored, sums.min(axis=0) <= 0, "missed by a net", RED),
        f"{rna.id} SSU pairs that any of the four composite nets rejects (Figure 5; the paper has 17).",
    )
    yield (
        "column_pair_recovered",
        _marked(rna, scored, sums[0] > SAFE_THRESHOLD, f"above {SAFE_THRESHOLD}", BLUE),
        f"{rna.id} SSU pairs with a composite score above {SAFE_THRESHOLD} (Figure 7; the paper has 197).",
    )
