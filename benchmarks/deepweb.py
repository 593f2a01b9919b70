"""Coverage and cost on the reference search-only sites, beside Dewdrop 1.0's method and wget.

usage: DEWDROP_SHARED=FOLDER python benchmarks/deepweb.py [--records N] [--methods adaptive,all,wget] [SITE ...]

`all` is the manual's method with paging added. `dewdrop` and `wget` must be on PATH.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

SITES = Path(os.environ["DEWDROP_SHARED"], "sites")
sys.path.insert(0, str(SITES))

import measure  # noqa: E402

NAMES = ("keyword", "postback", "menus", "script", "directory", "omega", "dokuwiki", "wordpress")


def by_wget(site: str, size: int) -> dict:
    """Every page that wget asks for counts as a record, which flatters it."""
    with tempfile.TemporaryDirectory() as temporary:
        scratch, port = Path(temporary, "site"), measure.free_port()
        command = [SITES / f"{site}.sh", scratch, port]
        if not command[0].exists():
            command = [sys.executable, SITES / "picture_library.py", scratch, port, "--style", site, "--records", size]
        with measure.running(command, port) as url:
            subprocess.run(["wget", "-q", "-r", "-l", "10", "--no-proxy", "-P", temporary, url], check=False)
        targets = (line.split()[-1] for line in (scratch / "access.log").read_text().splitlines())
        pages = [{"url": url + target[1:], "text": "", "title": ""} for target in targets]
        return measure.score(scratch, pages, by_text=site == "directory")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sites", nargs="*", default=NAMES)
    parser.add_argument("--records", type=int, default=5000)
    parser.add_argument("--methods", default="adaptive,all,wget")
    chosen = parser.parse_args()
    print("| Site | Method | Coverage | Requests | Per record | Forbidden | Other records | CPU s, with server |")
    for method in chosen.methods.split(","):
        for site in chosen.sites:
            before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            if method == "wget":
                result = by_wget(site, chosen.records)
            else:
                result = measure.measure(site, chosen.records, options=("--forms", method))
            seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
            columns = ("requests", "requests_per_record", "forbidden_requests", "other_records")
            figures = " | ".join(str(result[column]) for column in columns)
            print(f"| {site} | {method} | {result['coverage']:.2%} | {figures} | {seconds:.0f} |", flush=True)


if __name__ == "__main__":
    main()
