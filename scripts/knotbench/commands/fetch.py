"""`knotbench fetch`"""

from argparse import ArgumentParser
from pathlib import Path

from knotbench.config import load_config, read_yaml
from knotbench.data.sources import checksum, fetch
from knotbench.installation import presets
from knotbench.pipeline.plan import Plan


def main(parser: ArgumentParser, arguments: list[str]) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument(
        "--preset", choices=presets(), help="only its sources (default: all that are defined)"
    )
    parser.add_argument(
        "--configfile", type=Path, metavar="YAML", help="also fetch the sources of this config"
    )
    parser.add_argument("--mirror", type=Path, metavar="DIR", help="copy from this mirror where possible")
    given = parser.parse_args(arguments)
    user = read_yaml(given.configfile) if given.configfile else {}
    config = load_config(user | ({"preset": given.preset} if given.preset else {}))
    mirror = given.mirror or config.mirror_folder()
    given.folder.mkdir(parents=True, exist_ok=True)
    for name in Plan(config).sources if given.preset else config.sources:
        source = config.sources[name]
        target = given.folder / source.file
        if not target.is_file() or checksum(source, target) != source.sha256:
            fetch(source, target, None if mirror and mirror.resolve() == given.folder.resolve() else mirror)
        print(target, flush=True)
