"""CD-HIT, for removing duplicates and close relatives."""

import logging
import re
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from knotbench.errors import UserError
from knotbench.formats.dotbracket import format_fasta
from knotbench.structure import Rna

log = logging.getLogger(__name__)
PROGRAMS = ("cd-hit-est", "cd-hit-est-2d")
HOW_TO_INSTALL = (
    "install it with `sudo apt-get install cd-hit` or `conda install -c conda-forge -c bioconda cd-hit`, "
    "or run with `--sdm conda`"
)
# CD-HIT silently drops sequences of this length or less.
THROW_AWAY_LENGTH = 10


def _word_length(identity: float) -> int:
    """The word length that CD-HIT's guide gives for this identity."""
    bounds = ((0.95, 10), (0.9, 8), (0.88, 7), (0.85, 6))
    return next((word for bound, word in bounds if identity >= bound), 5)


def _survivors(
    program: str, inputs: dict[str, Sequence[Rna]], identity: float, *options: str
) -> tuple[list[Rna], str]:
    """The RNAs of the last input that the program keeps, and its version."""
    command = [program, "-o", "kept", "-c", str(identity), "-n", str(_word_length(identity)), "-M", "0"]
    with tempfile.TemporaryDirectory() as folder:
        for flag, rnas in inputs.items():
            numbered = (Rna(str(number), rna.sequence) for number, rna in enumerate(rnas))
            Path(folder, f"input{flag}").write_text(format_fasta(numbered))
            command += [flag, f"input{flag}"]
        done = subprocess.run([*command, *options], cwd=folder, capture_output=True, text=True, check=False)
        log.debug("%s%s", done.stdout, done.stderr)
        if done.returncode:
            raise UserError(f"{program} failed with status {done.returncode}: {done.stderr.strip()[-500:]}")
        kept = {int(number) for number in re.findall(r">(\d+)", Path(folder, "kept").read_text())}
    survivors = [rna for k, rna in enumerate(rnas) if k in kept or len(rna.sequence) <= THROW_AWAY_LENGTH]
    version = re.search(r"Program: CD-HIT, V(\S+)", done.stdout)
    return survivors, version[1] if version else "unknown"


def deduplicate(rnas: Sequence[Rna], identity: float) -> tuple[list[Rna], str]:
    """One representative per cluster, and CD-HIT's version."""
    # Order picks among identical sequences. This one, by CT file name, gives the ids of the paper's set.
    ordered = sorted(rnas, key=lambda rna: f"{rna.id}.ct".upper())
    return _survivors("cd-hit-est", {"-i": ordered}, identity)


def dissimilar(training: Sequence[Rna], test: Sequence[Rna], identity: float) -> list[Rna]:
    """The training RNAs below `identity` to every test RNA."""
    # Without -s2 and -S2 a training RNA is compared only with test RNAs that are at least as long.
    options = ("-s2", "0", "-S2", "999999")
    return _survivors("cd-hit-est-2d", {"-i": test, "-i2": training}, identity, *options)[0]
