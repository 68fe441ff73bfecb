"""`knotbench predict`"""

import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from pathlib import Path
from typing import IO

lazy from tqdm import tqdm

from knotbench.errors import UserError, located
from knotbench.files import STDIN, write_rows, writing
from knotbench.formats.names import FileNamer
from knotbench.formats.reader import SEQUENCES, stream
from knotbench.formats.writer import FORMATS, format_for, writer
lazy from knotbench.figures.drawing import structure_figure
lazy from knotbench.figures.style import save_figure
lazy from knotbench.folding import Folded, Folding

REMARKS_SHOWN = 20
LOWEST_PROBABILITY = 0.01


def _parse(parser: ArgumentParser, arguments: list[str]) -> Namespace:
    add = parser.add_argument
    add("input", type=Path, help="FASTA or any structure format: a file, a folder, or - for standard input")
    add("-m", "--method", default="graftfold", help="see `knotbench methods` (default: graftfold)")
    add("-o", "--output", default="-", metavar="OUT", help="a file, or FOLDER/ for one file per RNA")
    add("--format", choices=FORMATS, help="default: as OUT ends, else dbn")
    add("--probabilities", type=Path, metavar="TSV", help="also write pair probabilities")
    add("--draw", type=Path, metavar="DIR", help="also draw each structure into this folder")
    add("--draw-format", choices=("svg", "png"), default="svg")
    add("--run", type=Path, metavar="DIR", help="use the models of a finished run, such as results/quick")
    add("--experiment", help="which of that run's experiments (default: its first)")
    add("--configfile", type=Path, metavar="YAML", help="a config that defines the method")
    add("--mirror", type=Path, metavar="DIR", help="build Graftfold's template library from this folder")
    add("--no-templates", action="store_true", help="run Graftfold with no template library")
    add("-j", "--jobs", type=int, help="processes (default: all cores)")
    given = parser.parse_args(arguments)
    if given.jobs is not None and given.jobs < 1:
        parser.error("--jobs must be 1 or more")
    files = [Path(path).resolve() for path in (given.input, given.output, given.probabilities) if path]
    if any(files.count(path) > 1 for path in files if path != STDIN.resolve()):
        parser.error("the input and each output must be different files")
    if given.input.resolve().parent == files[1] and given.input.suffix == f".{given.format or 'dbn'}":
        parser.error("an output file could replace the input; write to another folder")
    return given


def _remarks(folded: Folded) -> str:
    return ", ".join(
        f"{key.replace('_', ' ')} {value}" for key, value in folded.remarks.items() if value != ""
    )


def _write_probabilities(handle: IO[str], folded: Folded) -> None:
    assert folded.probabilities is not None
    likely = folded.probabilities.where(folded.probabilities.values >= LOWEST_PROBABILITY)
    cells = sorted(likely.by_cell().items())
    write_rows(handle, ((folded.rna.id, i + 1, j + 1, round(value, 4)) for (i, j), value in cells))


def _draw(folded: Folded, given: Namespace, name: str, label: str) -> None:
    confidence = None
    if folded.probabilities is not None:
        known = folded.probabilities.by_cell()
        confidence = {pair: known.get(pair, 0.0) for pair in folded.rna.pairs}
    figure = structure_figure(folded.rna, confidence, "; ".join(filter(None, [label, _remarks(folded)])))
    save_figure(figure, given.draw, name, [given.draw_format])


def main(parser: ArgumentParser, arguments: list[str]) -> None:
    given = _parse(parser, arguments)
    folding = Folding(
        given.method,
        config=given.configfile,
        run=given.run,
        experiment=given.experiment,
        mirror=given.mirror,
        templates=not given.no_templates,
    )
    method, total = folding.method, None
    if given.probabilities and not (method.gives_probabilities or method.uses_pair_probabilities):
        raise UserError(f"{given.method} gives no pair probabilities; graftfold and rnafold-mea do")
    if given.input.is_file() or given.input.is_dir():  # A fault in the last record must not waste an hour.
        total = 0
        for rna in stream(given.input, SEQUENCES):
            with located(given.input):
                total += bool(folding.check(rna))
    label = f"{given.method} ({method.label()})" if method.label() else given.method
    if method.label():
        print(f"knotbench: {label}", file=sys.stderr)

    form, namer = format_for(given.output, given.format), FileNamer()
    with ExitStack() as stack:
        write = stack.enter_context(writer(given.output, form))
        probabilities = stack.enter_context(writing(given.probabilities)) if given.probabilities else None
        if probabilities:
            write_rows(probabilities, [("id", "i", "j", "probability")])
        results = folding.stream(stream(given.input, SEQUENCES), given.jobs or os.process_cpu_count() or 1)
        hidden = not sys.stderr.isatty() or (given.output == "-" and sys.stdout.isatty())
        for count, folded in enumerate(tqdm(results, total=total, unit="RNA", disable=hidden, delay=1)):
            write(folded.rna, folded.remarks)
            if probabilities:
                _write_probabilities(probabilities, folded)
            if given.draw:
                _draw(folded, given, namer.stem(folded.rna.id), label)
            if form != "tsv" and count <= REMARKS_SHOWN and _remarks(folded):
                rest = "knotbench: `--format tsv` gives these details for every RNA"
                tqdm.write(
                    f"{folded.rna.id}: {_remarks(folded)}" if count < REMARKS_SHOWN else rest, sys.stderr
                )
