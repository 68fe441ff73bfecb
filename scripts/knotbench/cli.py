"""The `knotbench` command."""

import argparse
import os
import sys
from importlib import import_module

from knotbench import __version__
from knotbench.errors import exit_on_user_error

# Each is a module of knotbench.commands with `main(parser, arguments)`, imported only when called.
COMMANDS = {
    "run": "run the benchmark pipeline",
    "predict": "predict the structures of a FASTA file",
    "score": "score predictions against references",
    "consensus": "predict the consensus structure of an alignment",
    "methods": "list the methods, and whether each can run here",
    "fetch": "download the sources into a mirror folder, for offline nodes",
    "step": "run one step of the pipeline, as its rules do",
}


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="knotbench",
        description="Benchmark and predict RNA secondary structure with pseudoknots.",
        epilog="commands:\n" + "\n".join(f"  {name:11}{summary}" for name, summary in COMMANDS.items()),
        usage="%(prog)s [-h] [--version] COMMAND ...",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"knotbench {__version__}")
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND", help="see `knotbench COMMAND --help`")
    name = parser.parse_args(sys.argv[1:2] or ["--help"]).command
    subparser = argparse.ArgumentParser(f"knotbench {name}", description=COMMANDS[name], allow_abbrev=False)
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    with exit_on_user_error():
        try:
            import_module(f"knotbench.commands.{name}").main(subparser, sys.argv[2:])
            sys.stdout.flush()
        except BrokenPipeError:  # The reader, such as `head`, has seen enough.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(141)
        except KeyboardInterrupt:
            sys.exit(130)
