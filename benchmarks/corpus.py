"""Scores Dewdrop, with no settings, on every reference site that is present.

usage: DEWDROP_SHARED=FOLDER python benchmarks/corpus.py [--mirrors FOLDER] [--numbers 1-24] [--teach] [SET ...]

Real collections are read from git mirrors, in folders named OWNER+NAME. One with no mirror is skipped. All have been
tuned on, so a fair figure for an unseen site needs a new one.
"""

import argparse
import os
import subprocess
import sys
import tomllib
from pathlib import Path

SITES, HERE = Path(os.environ["DEWDROP_SHARED"], "sites"), Path(__file__).parent
TABLES = {
    "heritage": SITES / "heritage.toml",
    "collections": HERE / "collections.toml",
}
SETS = ("generated", "shapes", *TABLES)


def present(table: Path, mirrors: Path) -> list[str]:
    sites = tomllib.loads(table.read_text(encoding="utf-8"))
    return [name for name, site in sites.items() if (mirrors / site["repository"].replace("/", "+")).exists()]


def command_for(name: str, chosen: argparse.Namespace) -> list[object]:
    """Empty if none of the set's sites is present."""
    if name == "generated":
        return [SITES / "generated.py", chosen.numbers, *(["--teach"] if chosen.teach else [])]
    if name == "shapes":
        return [SITES / "shapes.py", "all"]
    sites = present(TABLES[name], chosen.mirrors) if chosen.mirrors else []
    options = ["--table", TABLES[name], "--teach", 3 if chosen.teach else 0]
    return [SITES / "heritage.py", chosen.mirrors, *sites, *options] if sites else []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", nargs="*", metavar="SET", default=SETS, help=", ".join(SETS))
    parser.add_argument("--mirrors", type=Path)
    parser.add_argument("--numbers", default="1-24", help="of the generated sites")
    parser.add_argument("--teach", action="store_true", help="teach three examples before scoring")
    chosen, has_failed = parser.parse_args(), False
    if unknown := set(chosen.sets) - set(SETS):
        parser.error(f"there is no set called {min(unknown)}")
    for name in chosen.sets:
        command = command_for(name, chosen)
        print(f"# {name}{'' if command else ': no mirror is present'}", flush=True)
        has_failed |= bool(command and subprocess.run([sys.executable, *map(str, command)]).returncode)
    sys.exit(has_failed)


if __name__ == "__main__":
    main()
