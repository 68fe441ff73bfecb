"""Where the workflow's files are: inside the package in a wheel, else at the top of the checkout."""

import os
import sys
import sysconfig
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
WORKFLOW = _PACKAGE / "workflow" if (_PACKAGE / "workflow/Snakefile").is_file() else _PACKAGE.parents[1]
# The mirror is no rule parameter, since where a verified file came from must not rerun anything.
MIRROR_VARIABLE = "KNOTBENCH_MIRROR"


def presets() -> dict[str, Path]:
    return {path.stem: path for path in sorted((WORKFLOW / "presets").glob("*.yaml"))}


def shipped_or_own(path: Path) -> Path:
    """A path from the config: in the working directory if it is there, else among the workflow's files."""
    return path.absolute() if path.exists() or not (WORKFLOW / path).exists() else (WORKFLOW / path).resolve()


def put_own_programs_on_path() -> None:
    """Find `knotbench`, `python` and a private CD-HIT even if this environment was never activated."""
    own = dict.fromkeys([sysconfig.get_path("scripts"), str(Path(sys.executable).parent)])
    os.environ["PATH"] = os.pathsep.join([*own, os.environ.get("PATH", os.defpath)])
