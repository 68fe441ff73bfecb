"""`knotbench run` hands over to Snakemake."""

import os
import sys
from argparse import ArgumentParser
from pathlib import Path

from knotbench.errors import UserError
from knotbench.installation import MIRROR_VARIABLE, WORKFLOW, presets

CORE_OPTIONS = ("-c", "--cores", "-j", "--jobs")


def main(parser: ArgumentParser, arguments: list[str]) -> None:
    parser.epilog = (
        "Any other argument goes to Snakemake, such as --configfile FILE, --dry-run or --sdm conda."
    )
    parser.add_argument("--preset", choices=presets(), help="default: quick")
    parser.add_argument("--directory", "-d", metavar="DIR", help="work and write results here")
    parser.add_argument("--mirror", metavar="DIR", type=Path, help="take the sources from here where present")
    parser.add_argument("--profile", help="`slurm`, or any Snakemake profile")
    parser.add_argument("--config", "-C", nargs="+", action="extend", default=[], metavar="KEY=VALUE")
    given, rest = parser.parse_known_args(arguments)

    command = [sys.executable, "-m", "snakemake", *rest, "--snakefile", str(WORKFLOW / "Snakefile")]
    if not given.profile and not any(word.startswith(CORE_OPTIONS) for word in rest):
        command += ["--cores", "all"]
    if given.directory:
        command += ["--directory", given.directory]
    if given.profile:
        shipped = WORKFLOW / "profiles" / given.profile
        command += ["--profile", str(shipped) if shipped.is_dir() else given.profile]
    settings = given.config + [f"preset={given.preset}"] * bool(given.preset)
    if given.mirror:
        if not given.mirror.is_dir():
            raise UserError(f"--mirror: there is no folder {given.mirror}")
        os.environ[MIRROR_VARIABLE] = str(given.mirror.absolute())
    os.execv(sys.executable, command + (["--config", *settings] if settings else []))
