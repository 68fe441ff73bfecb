"""`knotbench run` hands over to Snakemake."""

import json
import os
import sys
from argparse import ArgumentParser
from pathlib import Path

from knotbench.installation import WORKFLOW, presets

CORE_OPTIONS = ("-c", "--cores", "-j", "--jobs")
DETAIL_OPTIONS = {
    "-n",
    "-np",
    "--dry-run",
    "--dryrun",
    "-p",
    "--printshellcmds",
    "--verbose",
    "-q",
    "--quiet",
}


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
    if DETAIL_OPTIONS.isdisjoint(rest):
        command += ["--quiet", "rules", "host"]  # Progress and errors still show.
    if not given.profile and not any(word.startswith(CORE_OPTIONS) for word in rest):
        command += ["--cores", "all"]
    if given.directory:
        command += ["--directory", given.directory]
    if given.profile:
        shipped = WORKFLOW / "profiles" / given.profile
        command += ["--profile", str(shipped) if shipped.is_dir() else given.profile]
    settings = given.config + [f"preset={given.preset}"] * bool(given.preset)
    if given.mirror:  # Snakemake reads the value as YAML, so it is quoted.
        settings.append(f"mirror={json.dumps(str(given.mirror.absolute()), ensure_ascii=False)}")
    os.execv(sys.executable, command + (["--config", *settings] if settings else []))
