"""Turner 2004 loop energies, read from ViennaRNA, in units of 0.01 kcal/mol.

Bases are numbered N A C G U = 0-4, and pair types CG GC GU UG AU UA = 0-5.
"""

import re
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import RNA
from numpy.typing import NDArray

INFINITE = 10_000_000
MAX_LOOP = 30
LETTERS = "NACGU"
PAIR_TYPES = ("CG", "GC", "GU", "UG", "AU", "UA")
PAIR_TYPE = np.array(
    [[PAIR_TYPES.index(a + b) if a + b in PAIR_TYPES else -1 for b in LETTERS] for a in LETTERS]
)
Table = NDArray[np.int32]


class Energies(NamedTuple):
    stack: Table
    mismatch_hairpin: Table
    mismatch_internal: Table
    mismatch_internal_1n: Table
    mismatch_internal_23: Table
    mismatch_multi: Table
    int11: Table
    int21: Table
    int22: Table
    hairpin: Table
    bulge: Table
    internal: Table
    multi_closing: int
    multi_branch: int
    asymmetry: int
    max_asymmetry: int
    terminal_au: int
    log_extrapolation: float


@cache
def _sections() -> dict[str, list[str]]:
    # The Python binding hides the tables, but it can write them out.
    with tempfile.TemporaryDirectory() as folder:
        RNA.params_save(f"{folder}/turner.par")
        text = re.sub(r"/\*.*?\*/", "", Path(folder, "turner.par").read_text())
    text = text.replace("DEF", "-50").replace("INF", str(INFINITE))
    return {words[0]: words[1:] for section in text.split("\n# ")[1:] if (words := section.split())}


@cache
def special_hairpins() -> dict[str, int]:
    """The whole energy of certain loops, by their sequence with the closing pair."""
    words = [word for name in ("Triloops", "Tetraloops", "Hexaloops") for word in _sections()[name]]
    return dict(zip(words[::3], map(int, words[1::3]), strict=True))


@cache
def energies() -> Energies:
    sections = _sections()

    def table(name: str, *shape: int) -> Table:
        return np.array(sections[name], np.int32).reshape(shape)

    int22 = table("int22", 6, 6, 4, 4, 4, 4)
    for axis in range(2, 6):  # The file leaves out N, which takes the worst of the four bases.
        int22 = np.concatenate([int22.max(axis, keepdims=True), int22], axis)
    return Energies(
        table("stack", 7, 7),
        table("mismatch_hairpin", 7, 5, 5),
        table("mismatch_internal", 7, 5, 5),
        table("mismatch_internal_1n", 7, 5, 5),
        table("mismatch_internal_23", 7, 5, 5),
        table("mismatch_multi", 7, 5, 5),
        table("int11", 7, 7, 5, 5),
        table("int21", 7, 7, 5, 5, 5),
        np.ascontiguousarray(int22),
        table("hairpin", -1),
        table("bulge", -1),
        table("internal", -1),
        multi_closing=int(sections["ML_params"][2]),
        multi_branch=int(sections["ML_params"][4]),
        asymmetry=int(sections["NINIO"][0]),
        max_asymmetry=int(sections["NINIO"][2]),
        terminal_au=int(sections["Misc"][2]),
        log_extrapolation=float(sections["Misc"][4]),
    )
