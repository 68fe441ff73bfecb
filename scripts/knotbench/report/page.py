"""Fill the page. Everything it needs is inside it, so it opens offline."""

import base64
import gzip
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

from knotbench.figures.style import Plate
from knotbench.files import write_text
from knotbench.knots import pseudoknot_pairs
from knotbench.structure import Pairs, Rna
from knotbench.tables.table import Score, Table, heading, text_of


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


def _marked(pairs: Pairs) -> list[int]:
    """A flat list of i and span. The span of a pseudoknot pair is negative."""
    knots = set(pseudoknot_pairs(pairs))
    return [number for i, j in pairs for number in (i, i - j if (i, j) in knots else j - i)]


def viewer_data(rnas: Sequence[Rna], predictions: Mapping[str, Mapping[str, Pairs]]) -> str:
    """One test set for the RNA viewer, as gzipped JSON in base64. `predictions` is by method, then by id."""
    records = [
        [
            rna.id,
            rna.type,
            rna.sequence,
            _marked(rna.pairs),
            [_marked(by_id[rna.id]) for by_id in predictions.values()],
        ]
        for rna in rnas
    ]
    text = json.dumps({"methods": list(predictions), "rnas": records}, separators=(",", ":"))
    return _base64(gzip.compress(text.encode(), 6, mtime=0))


def write_report(
    path: Path,
    title: str,
    tables: Sequence[Table],
    figures: Sequence[Plate],
    provenance: Mapping[str, Any],
    ranking: Sequence[Table] = (),
    published: Table | None = None,
    audit: Sequence[Table] = (),
    viewer: Mapping[str, str] | None = None,
) -> None:
    """Sections with nothing to show are left out. `viewer` holds `viewer_data` by test set."""
    environment = Environment(
        loader=PackageLoader("knotbench.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"heading": heading, "text": text_of}
    environment.tests["score"] = lambda cell: isinstance(cell, Score)
    page = environment.get_template("page.html").render(
        title=title,
        ranking=ranking,
        published=published,
        tables=tables,
        figures=[(_base64(plate.path.read_bytes()), plate.caption) for plate in figures],
        audit=audit,
        viewer=viewer or {},
        versions=provenance["versions"],
        provenance=yaml.safe_dump(dict(provenance), sort_keys=False, allow_unicode=True),
    )
    write_text(path, page)
