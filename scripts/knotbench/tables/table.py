"""One table, written as TSV, Markdown and LaTeX."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

from tabulate import tabulate

from knotbench.files import read_json, write_json, write_text, write_tsv

SUFFIXES = ("tsv", "md", "tex")
TIED = "†"
_HEADINGS = {"sty": "STY", "ppv": "PPV", "mcc": "MCC", "f1": "F1", "cpu": "CPU", "rna": "RNA", "rnas": "RNAs"}
_HEADINGS |= {word: word.upper() for word in ("tp", "fp", "fn", "tn")}
_LATEX = str.maketrans(
    {mark: "\\" + mark for mark in "&%$#_{}"}
    | {mark: f"{{{mark}}}" for mark in "[]*"}  # After a line break these would be read as its options.
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
        "-": "-{}",
        TIED: r"\dag{}",
    }
)


@dataclass(frozen=True)
class Score:
    """A figure with its 95% interval, and whether it is the best or cannot be told from the best."""

    value: float
    low: float | None = None
    high: float | None = None
    rank: Literal["", "best", "tied"] = ""

    def headline(self) -> str:
        return f"{self.value:z.3f}{TIED if self.rank == 'tied' else ''}"

    def spread(self) -> str:
        return "" if self.low is None else f"({self.low:z.3f}, {self.high:z.3f})"


Cell = str | int | float | Score | None


def heading(column: str) -> str:
    return " ".join(_HEADINGS.get(word, word) for word in column.split("_"))


def text_of(cell: Cell) -> str:
    if isinstance(cell, Score):
        return f"{cell.headline()} {cell.spread()}".strip()
    return "" if cell is None else f"{cell:.4g}" if isinstance(cell, float) else str(cell)


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&$~]", r"\\\g<0>", " ".join(text.split()))


def _latex(text: str) -> str:
    return " ".join(text.split()).translate(_LATEX)


@dataclass
class Table:
    """Rows are cells by column name, and may leave columns out. `notes` say how to read the table."""

    name: str
    title: str
    rows: list[dict[str, Cell]]
    notes: list[str] = field(default_factory=list)

    def columns(self) -> list[str]:
        """The columns in order of appearance, `note` last, less those that are empty throughout."""
        names = dict.fromkeys(name for row in self.rows for name in row)
        filled = [name for name in names if any(row.get(name) not in (None, "") for row in self.rows)]
        return sorted(filled, key=lambda name: name == "note")

    def _flat(self) -> Iterator[dict[str, object]]:
        columns = self.columns()
        for row in self.rows:
            cells = {name: row.get(name) for name in columns}
            scores = {name: cell for name, cell in cells.items() if isinstance(cell, Score)}
            flat: dict[str, object] = cells | {name: score.value for name, score in scores.items()}
            for name, score in scores.items():
                flat |= {f"{name}_low": score.low, f"{name}_high": score.high}
                flat |= {"rank": score.rank} if score.rank else {}
            yield {name: round(cell, 6) if isinstance(cell, float) else cell for name, cell in flat.items()}

    def _grid(self, escape: Callable[[str], str], bold: str) -> list[list[str]]:
        def shown(cell: Cell) -> str:
            best = isinstance(cell, Score) and cell.rank == "best"
            return (bold if best else "%s") % escape(text_of(cell))

        columns = self.columns()
        return [[escape(heading(name)) for name in columns]] + [
            [shown(row.get(name)) for name in columns] for row in self.rows
        ]

    def plain(self) -> str:
        return f"{self.title}\n\n" + tabulate(self._grid(str, "%s"), "firstrow", disable_numparse=True)

    def markdown(self) -> str:
        body = tabulate(self._grid(_markdown, "**%s**"), "firstrow", "github", disable_numparse=True)
        return "\n\n".join([f"### {_markdown(self.title)}", body, *map(_markdown, self.notes)]) + "\n"

    def latex(self) -> str:
        """A title, a tabular and the notes, for \\input. It needs no package."""
        head, *body = [" & ".join(row) + r" \\" for row in self._grid(_latex, r"\textbf{%s}")]
        lines = [rf"\noindent\textbf{{{_latex(self.title)}}}\par\smallskip\noindent"]
        lines += [rf"\begin{{tabular}}{{{'l' * max(len(self.columns()), 1)}}}", r"\hline", head, r"\hline"]
        lines += [*body, r"\hline", r"\end{tabular}\par\smallskip"]
        return "\n".join(lines + [rf"{{\footnotesize\noindent {_latex(n)}\par}}" for n in self.notes]) + "\n"

    def write(self, folder: Path) -> None:
        flat = list(self._flat())
        columns = list(dict.fromkeys(name for row in flat for name in row))
        write_tsv(folder / f"{self.name}.tsv", columns, ([row.get(name) for name in columns] for row in flat))
        write_text(folder / f"{self.name}.md", self.markdown())
        write_text(folder / f"{self.name}.tex", self.latex())


def save_tables(path: Path, tables: Sequence[Table]) -> None:
    """All of a run's tables in one file, for the report and the closing summary."""
    write_json(path, [asdict(table) for table in tables])


def load_tables(path: Path) -> list[Table]:
    stored = read_json(path)
    for row in (row for table in stored for row in table["rows"]):
        row.update({name: Score(**cell) for name, cell in row.items() if isinstance(cell, dict)})
    return [Table(**table) for table in stored]
