"""Tells the other hosts on which a site keeps its searches, items or files from those that it merely cites."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from dewdrop.crawl.requests import BROWSER
from dewdrop.escaping import agreeing
from dewdrop.extract.media import is_document, named_type
from dewdrop.model import Coverage, Document, Doubt, Gap, Link, QueuedRequest, digest
from dewdrop.sources.links.state import LinkHints
from dewdrop.urls import Scope, family_of, host_name, site_of

FRAME = "frame"
MANY_LINKS, MANY_FILES = 10, 5  # With like addresses. Fewer are references.
_SENTENCE_WORDS = 3
_PARAGRAPH = 200  # Characters outside links. An entry of a list seldom has as many.
_CITED = re.compile(
    r"(?:^|\.)(?:wiki[pm]edia|wikidata|wikisource|facebook|twitter|x|instagram|linkedin|pinterest|reddit|tumblr|youtube|"
    r"youtu|vimeo|flickr|google|google-analytics|googletagmanager|doubleclick|bing|duckduckgo|github|gitlab|amazon|doi|"
    r"handle|orcid|viaf|worldcat|geonames|openstreetmap|creativecommons|rightsstatements|addthis|addtoany|disqus|"
    r"whatsapp|w3|purl|ietf|rfc-editor|crossref|gravatar)\.(?:com|org|net|be|co\.\w\w|\w\w)$|"
    r"^(?:(?:id\.loc|vocab\.getty)\.\w+|web\.archive\.org|d-nb\.info)$"
)
NEEDED = (BROWSER, "search", "hit", FRAME)


def is_cited(url: str) -> bool:
    """Whether a host is a search engine, social network or authority file, which holds no one's collection."""
    return bool(_CITED.search(host_name(url)))


def citations(links: Iterable[Link], document: Document) -> dict[str, str]:
    """The links that stand as references do, each with a digest of its passage.

    A reference stands within running text, or in the notes that follow an essay. An entry's link leads its text.
    """
    placed = [link for link in links if link.block >= 0]
    lengths = [len(block.text) - block.linked for block in document.blocks] if placed else []
    paragraphs = {number for number, length in enumerate(lengths) if length >= _PARAGRAPH}
    is_essay = len(paragraphs) > 1 and 2 * sum(lengths[number] for number in paragraphs) > sum(lengths)
    first_link = min((link.block for link in placed if link.block not in paragraphs), default=0)
    has_notes = is_essay and 2 * sum(number < first_link for number in paragraphs) > len(paragraphs)
    found = {}
    for link in placed:
        text = document.blocks[link.block].text
        is_within = link.block in paragraphs and not text.startswith(link.text)
        if is_within or (has_notes and link.block >= first_link) or _is_in_sentence(link, document):
            found[link.url] = digest(f"{link.text} {text}")
    return found


def _is_in_sentence(link: Link, document: Document) -> bool:
    """Whether running text leads up to a link and goes on after it, as with a reference and no entry of a list."""
    if not link.text:
        return False
    before, _, after = document.blocks[link.block].text.partition(link.text)
    words = before.rstrip("( ").rsplit(maxsplit=_SENTENCE_WORDS)
    return bool(after) and len(words) >= _SENTENCE_WORDS and words[-1].isalpha() and words[-1].islower()


def host_gap(url: str, count: int, what: str, own_site: str) -> Gap:
    host = site_of(url)
    where = "outside the crawled folder" if host == own_site else f"on {host}"
    remedy = f"If that is part of the collection, add --allow-host {host}."
    return Gap("other-host", count, url, remedy, f"{what} {where}", host)


def other_hosts(left: Iterable[QueuedRequest], scope: Scope) -> Coverage:
    """`left` are the requests that were out of scope."""
    own_site, coverage = scope.site, Coverage()
    onward: Counter[tuple[str, str]] = Counter()
    least = {"needed": 1, "file": MANY_FILES}
    kinds: dict[str, Counter[str]] = defaultdict(Counter)
    examples: dict[tuple[str, str], str] = {}
    # The same passage around many links, such as "See it here", is a template's and cites nothing.
    references: dict[tuple[str, str], set[str]] = defaultdict(set)
    for request in left:
        url, host = request.url, site_of(request.url)
        kind = "file" if is_document(named_type(url)) else family_of(url)
        kind = "needed" if request.label in NEEDED else kind
        if url in scope:
            onward[request.parent, kind] += 1
            continue
        if site_of(request.parent) != own_site and request.parent and kind not in least:
            continue  # What another host's pages cite is no part of this site.
        # The rest of a larger site is linked from any folder's menu, so only numbered pages there count.
        if not is_cited(url) and (host != own_site or kind in ("file", "needed") or re.search(r"[#?]", kind)):
            kinds[host][kind] += 1
            examples.setdefault((host, kind), url)
            if kind != "needed" and (citation := request.hints_as(LinkHints).citation):
                references[host, kind].add(citation)
    for host, counts in kinds.items():
        found = {
            kind: count
            for kind, count in counts.most_common()
            if count >= least.get(kind, MANY_LINKS) and count > 2 * len(references[host, kind])
        }
        if found:
            example, count = examples[host, next(iter(found))], sum(found.values())
            what = agreeing(count, "address was left", "addresses were left")
            coverage.gaps.append(host_gap(example, count, what, own_site))
    for (page, _), count in onward.most_common(1):
        if count >= MANY_LINKS:
            remedy = "If it lists part of the collection, crawl that address into this workspace."
            detail = f"a page on an allowed host leads to {count:,} more that the site does not link to"
            coverage.doubts.append(Doubt("other-host", detail, page, remedy))
    return coverage
