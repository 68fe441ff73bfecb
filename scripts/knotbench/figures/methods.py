"""Figures that compare the methods on one test set."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from knotbench.figures.style import BLUE, GREY, INK, ORANGE, new_figure
from knotbench.pipeline.comparison import Comparison
from knotbench.scoring import METRICS, metrics
from knotbench.similarity import SIMILAR
from knotbench.tables.results import Results
from knotbench.tables.table import TIED, Cell, Score, Table, heading

MAX_TYPES = 25
Captioned = tuple[str, Figure, str]
"""A figure between its file name and its caption."""


@dataclass(frozen=True)
class MethodFigures:
    comparison: Comparison
    tables: dict[str, Table]
    results: Results
    metric: str

    def _rows(self, kind: str) -> list[dict[str, Cell]]:
        return self.tables[self.comparison.table_name(kind)].rows

    def _score(self, row: dict[str, Cell]) -> Score:
        score = row[self.metric]
        assert isinstance(score, Score)
        return score

    def _label(self, row: dict[str, Cell]) -> str:
        return self.comparison.flagged(str(row["method"]))

    def _colour(self, row: dict[str, Cell]) -> str:
        return BLUE if row["method"] in self.comparison.trained else ORANGE

    def _titled(self, name: str, figure: Figure, title: str, caption: str) -> Captioned:
        figure.suptitle(f"{self.comparison.title()}: {title}", x=0.01, ha="left")
        return f"{self.comparison.name}_{name}", figure, caption

    def intervals_and_time(self) -> Iterator[Captioned]:
        rows, metric = self._rows(""), heading(self.metric)
        colours = "Blue methods are trained, and orange ones are not."
        figure, axes = new_figure(7, 1.2 + 0.3 * len(rows))
        for place, row in enumerate(rows):
            score = self._score(row)
            if score.low is not None:
                axes.plot([score.low, score.high], [place, place], color=self._colour(row), marker="")
            axes.plot(score.value, place, color=self._colour(row), marker="o", markersize=5)
            axes.text(1.02, place, score.headline(), va="center", transform=axes.get_yaxis_transform())
        axes.set(xlabel=metric, xlim=(0, 1), ylim=(len(rows) - 0.5, -0.5))
        axes.set_yticks(range(len(rows)), map(self._label, rows))
        axes.grid(axis="x", alpha=0.3)
        yield self._titled(
            "methods",
            figure,
            "the methods",
            f"{metric} with 95% intervals. {TIED}: not distinguishable from the best. {colours}",
        )

        timed = [row for row in rows if row.get("cpu_seconds_per_rna")]
        figure, axes = new_figure(7, max(3.6, 0.25 * len(timed)))
        for place, row in enumerate(timed):  # Labels stand in rank order at the side, so they never collide.
            point = (row["cpu_seconds_per_rna"], self._score(row).value)
            axes.scatter(*point, color=self._colour(row), zorder=3)
            line = {"arrowstyle": "-", "color": GREY, "linewidth": 0.4, "relpos": (0, 0.5)}
            side = (1.04, 1 - (place + 0.5) / len(timed))
            axes.annotate(
                self._label(row), point, side, textcoords="axes fraction", va="center", arrowprops=line
            )
        if timed:
            narrow = axes.dataLim.x1 < 100 * axes.dataLim.x0
            axes.set(xscale="log", xlabel="CPU seconds per RNA", ylabel=metric)
            axes.xaxis.set_major_formatter("{x:g}")
            axes.tick_params(axis="x", which="minor", labelbottom=False)
            axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if narrow else (1,)))
            yield self._titled("time", figure, "accuracy against time", f"Prediction only. {colours}")

    def by_type(self) -> Captioned:
        methods, rows = self._rows(""), self._rows("_by_type")
        sizes = {row["type"]: row["n"] for row in rows}
        types = sorted(sizes, key=lambda name: -int(str(sizes[name])))[:MAX_TYPES]
        value = {(row["type"], row["method"]): self._score(row).value for row in rows}
        grid = np.array([[value[name, row["method"]] for row in methods] for name in types])
        figure, axes = new_figure(max(7, 3.2 + 0.45 * len(methods)), 2.1 + 0.28 * len(types))
        image = axes.imshow(grid, vmin=0, vmax=1, aspect="auto")
        for (y, x), cell in np.ndenumerate(grid):
            axes.text(
                x, y, f"{cell:z.2f}", ha="center", va="center", size=8, color=INK if cell > 0.6 else "white"
            )
        axes.set_xticks(range(len(methods)), map(self._label, methods), rotation=35, ha="right")
        axes.set_yticks(range(len(types)), [f"{name} ({sizes[name]})" for name in types])
        figure.colorbar(image, label=heading(self.metric))
        caption = (
            f"{heading(self.metric)} on each RNA type, the commonest first. In brackets: the number of RNAs."
        )
        return self._titled("types", figure, "method by RNA type", caption)

    def by_similarity(self) -> Captioned:
        rows, ranked = self._rows("_by_similarity"), self._rows("")
        bands = list(dict.fromkeys(str(row["similarity"]) for row in rows))
        control = [row for row in ranked if row["method"] not in self.comparison.trained][:1]
        figure, axes = new_figure(7.6, 3.8)
        # In the config's order, so that a method has one colour on every test set.
        shown = [row for name in self.comparison.trained for row in ranked if row["method"] == name] + control
        for method in shown:
            own = [row for row in rows if row["method"] == method["method"]]
            places = [bands.index(str(row["similarity"])) for row in own]
            axes.plot(
                places, [self._score(row).value for row in own], linestyle=":" if method in control else "-"
            )
        sizes = {row["similarity"]: row["n"] for row in rows if row["method"] == shown[-1]["method"]}
        labels = [band.replace(" to ", " to\n") + f"\n({sizes.get(band, 0)})" for band in bands]
        axes.set_xticks(range(len(bands)), labels)
        axes.set(
            xlabel="similarity to the nearest training RNA (test RNAs)",
            ylabel=heading(self.metric),
            ylim=(0, 1.03),
        )
        figure.legend(axes.lines, map(self._label, shown), loc="outside right center")
        caption = "A line that climbs to the right leans on homology. Dotted: the best untrained method."
        return self._titled("similarity", figure, "accuracy against similarity", caption)

    def against_relatives(self) -> Captioned:
        trained = self.comparison.trained
        name = next((name for name in trained if name.startswith("2drna")), trained[0])
        own = self.results.of_methods([name])
        figure, axes = new_figure(7, 3.8)
        mcc = metrics(own.counts[:, 0])[:, METRICS.index("mcc")]
        dots = axes.scatter(
            own.similar[:, 0], mcc, c=own.lengths, s=14, alpha=0.8, linewidths=0, rasterized=True
        )
        axes.set(xlabel=f"training RNAs at least {SIMILAR} similar", ylabel="MCC")
        figure.colorbar(dots, label="length (nt)")
        title = f"{self.comparison.flagged(name)}, RNA by RNA"
        return self._titled("relatives", figure, title, "After the paper's Fig. 2. Each dot is a test RNA.")

    def all(self) -> Iterator[Captioned]:
        yield from self.intervals_and_time()
        if len(set(self.results.types)) > 1:
            yield self.by_type()
        if self.comparison.trained:
            yield self.by_similarity()
            if self.results.similar.any():
                yield self.against_relatives()
