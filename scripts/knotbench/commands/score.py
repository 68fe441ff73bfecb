"""`knotbench score`"""

import json
import sys
from argparse import ArgumentParser
from pathlib import Path

from knotbench.errors import UserError
from knotbench.files import STDIN
from knotbench.formats.reader import PREDICTIONS, stream
from knotbench.formats.rna_types import with_types
from knotbench.matching import matched
from knotbench.scoring import AVERAGES, METRICS, REFERENCES, Convention, score_matched


def main(parser: ArgumentParser, arguments: list[str]) -> None:
    parser.add_argument(
        "reference", type=Path, help="dot-bracket, CT, BPSEQ or TSV: a file, folder or archive"
    )
    parser.add_argument("prediction", type=Path, help="likewise; records are matched by id")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument(
        "--pairs", choices=REFERENCES, default="canonical", help="which reference pairs count"
    )
    parser.add_argument("--slippage", action="store_true", help="count a pair that is one base off")
    parser.add_argument("--average", choices=AVERAGES, default="sequence")
    parser.add_argument("--types", type=Path, metavar="CSV", help="columns id and type, for --average family")
    given = parser.parse_args(arguments)
    if given.reference == given.prediction == STDIN:
        raise UserError("only one of the two can come from standard input")

    convention = Convention(given.pairs, given.slippage, given.average)
    predictions = {rna.id: rna for rna in stream(given.prediction, PREDICTIONS)}
    references = with_types(stream(given.reference), given.types) if given.types else stream(given.reference)
    scores = score_matched(matched(references, predictions, str(given.prediction)), convention)
    if unused := len(predictions) - scores["n"]:
        print(f"knotbench: {unused} predictions have no reference, and were not scored", file=sys.stderr)
    if given.json:
        print(json.dumps({**scores, "convention": str(convention)}))
    else:
        print(f"n    {scores['n']}", *(f"{name.upper():5}{scores[name]:.6f}" for name in METRICS), sep="\n")
        print(f"Scored on {convention}.")
