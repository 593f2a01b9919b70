"""How many on-topic pages a focused crawl finds in its first 300, beside breadth-first and plain best-first crawls.

    python -m benchmarks.focus [TOPIC...]

The site is the Free On-line Dictionary of Computing (Denis Howe; Debian's dict-foldoc), served on loopback with its
cross-references as links. Its subject labels are taken out of the pages, and are the truth.
"""

import gzip
import heapq
import re
import subprocess
import sys
from collections.abc import Callable
from html import escape
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from urllib.parse import quote, unquote

from tests.support.commands import DEWDROP, records
from tests.support.site import Hit, Reply, Site, html

DICTIONARY = Path("/usr/share/dictd/foldoc.dict.dz")
START, BUDGET = "computer", 300
TOPICS = {
    "networking": "network,protocol,internet,packet,router,ethernet",
    "storage": "storage,disk,tape,memory,drive,cache",
    "mathematics": "mathematics,theorem,set,algebra,function,number",
    "graphics": "graphics,image,pixel,colour,display,rendering",
    "database": "database,query,relational,table,transaction,SQL",
}
_LABEL = re.compile(r"<([a-z][a-z ,-]*)>")
_REFERENCE = re.compile(r"\{([^{}]*)\}")


class Entry(NamedTuple):
    title: str
    paragraphs: list[str]
    labels: set[str]


class Dictionary:
    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}
        self._names: dict[str, str] = {}
        for written in re.split(r"\n\n(?=\S)", gzip.decompress(DICTIONARY.read_bytes()).decode()):
            head, _, body = written.partition("\n\n")
            names = head.split("\n")
            paragraphs = [" ".join(paragraph.split()) for paragraph in body.split("\n\n") if paragraph.strip()]
            labels = {label.strip() for found in _LABEL.findall(" ".join(paragraphs)) for label in found.split(",")}
            self.entries.setdefault(names[0], Entry(names[0], [_LABEL.sub("", text) for text in paragraphs], labels))
            for name in names:
                self._names.setdefault(name.lower(), names[0])

    def target(self, reference: str) -> str | None:
        name = reference.lower()
        return reference if reference in self.entries else self._names.get(name) or self._names.get(name.rstrip("s"))

    def links(self, title: str) -> list[tuple[str, str]]:
        references = _REFERENCE.findall(" ".join(self.entries[title].paragraphs))
        return [(text, target) for text in references if (target := self.target(text))]

    def page(self, title: str) -> str:
        def marked_up(text: str) -> str:
            parts = _REFERENCE.split(text)
            targets = (index % 2 and self.target(part) for index, part in enumerate(parts))
            return "".join(
                f'<a href="{address(target)}">{escape(part)}</a>' if target else escape(part)
                for part, target in zip(parts, targets, strict=True)
            )

        body = "".join(f"<p>{marked_up(text)}</p>" for text in self.entries[title].paragraphs)
        return html(escape(title), f"<h1>{escape(title)}</h1>{body}")

    def answer(self, hit: Hit) -> Reply:
        title = title_at(hit.target)
        return Reply(self.page(title)) if title in self.entries else Reply("Not found", 404)


def address(title: str) -> str:
    return "/entry?" + quote(title, safe="")


def title_at(url: str) -> str:
    return unquote(url.partition("/entry?")[2])


def simple_crawl(dictionary: Dictionary, priority: Callable[[Entry, str], float]) -> list[str]:
    order, seen = count(1), set()
    queue, fetched = [(0.0, 0, START)], []
    while queue and len(fetched) < BUDGET:
        title = heapq.heappop(queue)[2]
        if title not in seen:
            seen.add(title)
            fetched.append(title)
            for text, target in dictionary.links(title):
                heapq.heappush(queue, (-priority(dictionary.entries[title], text), next(order), target))
    return fetched


def best_first(dictionary: Dictionary, keywords: list[str]) -> list[str]:
    """A link is worth the share of keywords among the words of its page, plus that among the words of its anchor."""

    def share(text: str) -> float:
        words = re.findall(r"\w+", text.lower())
        return sum(word.removesuffix("s") in wanted for word in words) / max(len(words), 1)

    wanted = {keyword.lower().removesuffix("s") for keyword in keywords}
    return simple_crawl(dictionary, lambda entry, anchor: share(" ".join(entry.paragraphs)) + share(anchor))


def focused(dictionary: Dictionary, keywords: str) -> tuple[list[str], list[str]]:
    """The entries that the server was asked for, and those that became records."""
    site = Site({"*": dictionary.answer})
    with TemporaryDirectory() as folder:
        flags = ["-w", folder, "--keywords", keywords, "--max-pages", str(BUDGET), "--delay", "0"]
        subprocess.run([*DEWDROP, "focus", site.url + address(START)[1:], *flags], check=True, capture_output=True)
        kept = [title_at(record.url) for record in records(folder)]
    site.close()
    return [title for title in map(title_at, site.targets) if title][:BUDGET], kept


def main() -> None:
    dictionary = Dictionary()
    print("topic        entries  breadth-first  best-first  Dewdrop  records (on topic)")
    for topic in sys.argv[1:] or TOPICS:
        truth = {title for title, entry in dictionary.entries.items() if topic in entry.labels}
        crawls = (
            simple_crawl(dictionary, lambda entry, anchor: 0),
            best_first(dictionary, TOPICS[topic].split(",")),
            *focused(dictionary, TOPICS[topic]),
        )
        broad, best, ours, kept = (len(truth.intersection(titles)) for titles in crawls)
        print(f"{topic:<12} {len(truth):>7}  {broad:>13}  {best:>10}  {ours:>7}  {len(crawls[3]):>7} ({kept})")


if __name__ == "__main__":
    main()
