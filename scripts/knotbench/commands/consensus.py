"""`knotbench consensus`"""

import sys
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from pathlib import Path

from knotbench import __version__
from knotbench.alignments.catalogue import SUMMARIES
from knotbench.errors import UserError, located
lazy from knotbench.alignments.alignment import Codes, consensus_sequence, occupied_columns
lazy from knotbench.alignments.formats import format_stockholm, read_alignment, stockholm_names
lazy from knotbench.alignments.methods import METHODS, Query, default_method, predict
lazy from knotbench.alignments.model import SHIPPED, Model
lazy from knotbench.alignments.settings import titled
lazy from knotbench.figures.drawing import structure_figure
lazy from knotbench.figures.style import save_figure
lazy from knotbench.files import STDIN, write_text, write_tsv
lazy from knotbench.formats.dotbracket import format_record
lazy from knotbench.sparse import Sparse
lazy from knotbench.structure import Rna

DRAWING_SUFFIXES = (".svg", ".png", ".pdf")
LOWEST_PROBABILITY = 0.01


def _parse(parser: ArgumentParser, arguments: list[str]) -> Namespace:
    parser.formatter_class = RawDescriptionHelpFormatter
    parser.epilog = "methods:\n" + "\n".join(f"  {name:22}{text}" for name, text in SUMMARIES.items())
    add = parser.add_argument
    add("alignment", type=Path, help="Stockholm, aligned FASTA or Clustal; - is standard input")
    default = "default: covnet-thermo, or covnet where that would be slow"
    add("-m", "--method", choices=SUMMARIES, metavar="METHOD", help=default)
    add("-o", "--output", type=Path, metavar="STO", help="also write Stockholm with SS_cons")
    add("--scores", type=Path, metavar="TSV", help="also write the scores of column pairs")
    add("--draw", type=Path, metavar="FILE", help="also draw the structure: .svg, .png or .pdf")
    add("--model", type=Path, metavar="NPZ", help="a run's models/consensus.npz, in place of the shipped one")
    given = parser.parse_args(arguments)
    if given.draw and given.draw.suffix not in DRAWING_SUFFIXES:
        parser.error(f"--draw must end in one of {', '.join(DRAWING_SUFFIXES)}")
    outputs = [path for path in (given.output, given.scores, given.draw) if path]
    if len({path.resolve() for path in (given.alignment, *outputs)}) <= len(outputs):
        parser.error("the alignment and each output must be different files")
    if any(path.is_dir() or str(path) == "-" for path in outputs):
        parser.error("each output must be a file")
    return given


def _write_scores(path: Path, consensus: Rna, scores: Sparse, probabilities: bool) -> None:
    chosen = set(consensus.pairs)
    rows = (
        (i + 1, j + 1, round(value, 4), int((i, j) in chosen))
        for (i, j), value in sorted(scores.by_cell().items())
        if not probabilities or value >= LOWEST_PROBABILITY or (i, j) in chosen
    )
    write_tsv(path, ("i", "j", "probability" if probabilities else "score", "in_structure"), rows)


def _draw(path: Path, consensus: Rna, codes: Codes, probabilities: Sparse | None, label: str) -> None:
    """Only the occupied columns: the others would swell every loop."""
    place = {column: k for k, column in enumerate(occupied_columns(codes).tolist())}
    moved = {(i, j): (place[i], place[j]) for i, j in consensus.pairs}
    confidence = None
    if probabilities is not None:
        known = probabilities.by_cell()
        confidence = {new: known[old] for old, new in moved.items()}
    shown = Rna(consensus.id, "".join(consensus.sequence[column] for column in place), tuple(moved.values()))
    save_figure(structure_figure(shown, confidence, label), path.parent, path.stem, [path.suffix[1:]])


def main(parser: ArgumentParser, arguments: list[str]) -> None:
    given = _parse(parser, arguments)
    alignment = read_alignment(given.alignment)

    query, source = Query(alignment.codes()), "stdin" if given.alignment == STDIN else given.alignment
    name = given.method or default_method(query)
    with located(source):
        if not query.occupied:
            raise UserError("no column has a base in half of the sequences; are they aligned?")
        METHODS[name].check_size(query)
        if given.output:
            stockholm_names(alignment.names)
    model = Model.load(given.model or SHIPPED)
    label = titled(name, model.synthetic)
    size = f"{len(query.codes):,} sequences and {query.occupied:,} of {alignment.width:,} columns"
    print(f"knotbench: {label} on {size}", file=sys.stderr)

    pairs, scores = predict(name, query, model)
    title = "_".join(
        (alignment.annotations.get("ID") or Path(source).name.split(".")[0] or "consensus").split()
    )
    consensus = Rna(title, consensus_sequence(query.codes), pairs)
    probabilities = METHODS[name].gives_probabilities
    if given.output:
        about = {"ID": title, "SS": f"Predicted; knotbench {__version__} {label}"}
        write_text(given.output, format_stockholm(alignment, pairs, about))
    if given.scores:
        _write_scores(given.scores, consensus, scores, probabilities)
    if given.draw:
        _draw(given.draw, consensus, query.codes, scores if probabilities else None, label)
    sys.stdout.write(format_record(consensus))
