"""Dewdrop beside its peers, as ratios. Run it on an idle machine.

    python benchmarks/speed.py [catalogue] [crawl] [polite] [analysis]      all if none is named

It needs the `benchmarks` extra, wget, and Debian's postgresql-doc-15 and python3.11-doc. The catalogue needs
DEWDROP_SHARED.
"""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote

import analysis
from measuring import Cost, dewdrop, free_port, measure, serving

from dewdrop.store.workspace import Workspace

CATALOGUE_SIZES = (12, 1000)
SITES = {
    "postgresql-doc-15": "/usr/share/doc/postgresql-doc-15/html",
    "python3.11-doc": "/usr/share/doc/python3.11/html",
}


@contextmanager
def documentation(name: str) -> Iterator[tuple[str, Path]]:
    """The site's address, and a scratch folder."""
    port = free_port()
    command = [sys.executable, "-m", "http.server", port, "-b", "127.0.0.1", "-d", SITES[name]]
    with serving(command, port) as url, tempfile.TemporaryDirectory() as scratch:
        yield url, Path(scratch)


def run_peer(file: str, url: str, scratch: Path) -> Cost:
    spider = ["runspider", Path(__file__).with_name(file), "-a", f"url={url}", "-o", "peer.jsonl"]
    return measure([sys.executable, "-m", "scrapy", *spider, "--nolog"], cwd=scratch)


def catalogue() -> None:
    for size in CATALOGUE_SIZES:
        command = [sys.executable, Path(__file__).with_name("linked_catalogue.py"), port := free_port(), size]
        with serving(command, port) as url, tempfile.TemporaryDirectory() as folder:
            scratch = Path(folder)
            ours = dewdrop("crawl", url, "-w", scratch / "ours", "--delay", 0)
            with Workspace(scratch / "ours") as workspace:
                items = workspace.plans.count_items()
            peer = run_peer("catalogue_spider.py", url, scratch)
            peer_items = len((scratch / "peer.jsonl").read_bytes().splitlines())
        print(f"A catalogue of {size:,}: Dewdrop has {items:,} items, and the spider written for it {peer_items:,}")
        print(f"  CPU: Dewdrop {ours.cpu:.1f} s, the spider {peer.cpu:.1f} s, ratio {ours.cpu / peer.cpu:.2f}")


def crawl() -> None:
    for name in SITES:
        with documentation(name) as (url, scratch):
            ours = dewdrop("crawl", url, "-w", scratch / "ours", "--delay", 0)
            plain = ("--forms", "off", "--render", "never")
            alike = dewdrop("crawl", url, "-w", scratch / "alike", "--delay", 0, *plain)
            peer = run_peer("peer_spider.py", url, scratch)
            # wget exits 8 for a broken link.
            wget = measure(["wget", "-q", "-r", "-l", "10", "-nH", "-P", "wget", url], cwd=scratch, allowed=(0, 8))
            with Workspace(scratch / "ours") as workspace:
                ours_reached = {unquote(record.url.removeprefix(url)) for record in workspace.catalogue.all()}
            files = (path.relative_to(scratch / "wget") for path in (scratch / "wget").rglob("*.*"))
            pages = {str(path) for path in files if path.suffix in (".html", ".txt", ".py")}
        print(f"{name}: Dewdrop has {len(pages & ours_reached):,} of wget's {len(pages):,} pages")
        print(f"  CPU: Dewdrop {ours.cpu:.1f} s, CrawlSpider with trafilatura {peer.cpu:.1f} s, wget {wget.cpu:.1f} s")
        print(f"  Dewdrop to CrawlSpider {ours.cpu / peer.cpu:.2f}, to wget {ours.cpu / wget.cpu:.1f}")
        print(f"  With {' '.join(plain)}, as the peers work: {alike.cpu:.1f} s, {alike.cpu / peer.cpu:.2f}")


def polite() -> None:
    with documentation("postgresql-doc-15") as (url, _):
        analysis.polite(url)


def analyse() -> None:
    with documentation("postgresql-doc-15") as (url, scratch):
        dewdrop("crawl", url, "-w", scratch, "--delay", 0)
        analysis.speed(scratch)


if __name__ == "__main__":
    parts = {"catalogue": catalogue, "crawl": crawl, "polite": polite, "analysis": analyse}
    if not set(sys.argv[1:]) <= set(parts):
        sys.exit(__doc__)
    for part in sys.argv[1:] or parts:
        parts[part]()
