"""`knotbench run` hands over to Snakemake."""

import os
import sys
from argparse import ArgumentParser
from pathlib import Path

from knotbench.config import read_yaml
from knotbench.errors import UserError
from knotbench.installation import MIRROR_VARIABLE, WORKFLOW, presets

CORE_OPTIONS = ("-c", "--cores", "-j", "--jobs")


def main(parser: ArgumentParser, arguments: list[str]) -> None:
    parser.epilog = "Any other argument goes to Snakemake, such as --dry-run, --cores N or --sdm conda."
    parser.add_argument("--preset", choices=presets(), help="default: quick")
    parser.add_argument("--directory", "-d", metavar="DIR", help="work and write results here")
    parser.add_argument("--mirror", metavar="DIR", type=Path, help="take the sources from here where present")
    parser.add_argument("--profile", help="`slurm`, or any Snakemake profile")
    parser.add_argument("--config", "-C", nargs="+", action="extend", default=[], metavar="KEY=VALUE")
    parser.add_argument(
        "--configfile", "--configfiles", nargs="+", action="extend", default=[], metavar="YAML"
    )
    given, rest = parser.parse_known_args(arguments)
    for (
        path
    ) in given.configfile:  # Snakemake answers a missing file with a traceback, and bad YAML with no line.
        read_yaml(Path(path))

    command = [sys.executable, "-m", "snakemake", *rest, "--snakefile", str(WORKFLOW / "Snakefile")]
    if not given.profile and not any(word.startswith(CORE_OPTIONS) for word in rest):
        command += ["--cores", "all"]
    if given.configfile:
        command += ["--configfile", *given.configfile]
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
