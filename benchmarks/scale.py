"""Time and peak memory of each step of a rescue, over all its processes, as a collection with pictures grows.

    DEWDROP_SHARED=... python benchmarks/scale.py FOLDER RECORDS... [--changes]

The workspaces stay in FOLDER. With --changes, one record in a hundred is then changed.
"""

import argparse
import sys
from pathlib import Path

from measuring import dewdrop, free_port, serving

FORMATS = "site,wacz,csv"  # A rescue's.
PICTURE_WIDTH = 640


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("sizes", type=int, nargs="+")
    parser.add_argument("--changes", action="store_true")
    options = parser.parse_args()
    for size in options.sizes:
        port, workspace = free_port(), options.folder / str(size)
        server = [sys.executable, Path(__file__).with_name("linked_catalogue.py"), port, size]

        def step(name: str, *arguments: object, size: int = size, workspace: Path = workspace) -> None:
            print(f"{size:,} records, {name}: {dewdrop(*arguments, '-w', workspace)}", flush=True)

        with serving([*server, 0, PICTURE_WIDTH], port) as url:
            step("crawl", "crawl", url, "--delay", 0, "--files", "all")
        step("analysis", "analyse")
        step("export", "export", "--format", FORMATS)
        if options.changes:
            with serving([*server, 1, PICTURE_WIDTH], port):
                step("refresh", "crawl", "--delay", 0, "--refresh")
            step("analysis of the changes", "analyse")
            step("export of the changes", "export")


if __name__ == "__main__":
    main()
