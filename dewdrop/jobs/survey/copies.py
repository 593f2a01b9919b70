"""Gathers what each page states of its item, to find those that show one item twice."""

from collections import Counter
from collections.abc import Iterable

from dewdrop import urls
from dewdrop.extract.media import DESCRIBED_BY, is_document, named_type, picture_identity
from dewdrop.jobs.survey.pages import SitePages
from dewdrop.learn.merges import Merge, ShownItem, find_merges
from dewdrop.metadata.stated import letters
from dewdrop.model import digest
from dewdrop.plan.apply import Findings
from dewdrop.plan.model import TemplateKind
from dewdrop.store.records import Stored

MAX_COPIES = 5  # A file that more pages have, and most of them, is the site's guide or its logo.


def _hashes(texts: Iterable[str]) -> frozenset[int]:
    return frozenset(int(digest(text)[:15], 16) for text in texts if text)


class CopyFinder:
    def __init__(self, pages: SitePages, language: str) -> None:
        self._number_of, self._language = pages.number_of, language
        self._shown: list[ShownItem] = []

    @property
    def showing_items(self) -> list[int]:
        """A page of a template of copies is an item itself if nothing else shows that item."""
        return [page.number for page in self._shown if not page.is_page]

    def add(self, stored: Stored, findings: Findings, is_item: bool) -> None:
        document, is_copy = stored.document, findings.kind == TemplateKind.COPY
        is_foreign = findings.kind == TemplateKind.PAGE and document.language[:2].lower() not in ("", self._language)
        if not (is_item or is_copy or is_foreign):
            return
        links = document.links
        pictures = (
            [media.url for media in document.media if media.tag == "img"]
            if findings.pictures is None
            else findings.pictures
        )
        files = [link.url for link in links if link.rel == DESCRIBED_BY or is_document(named_type(link.url))]
        files += [media.url for media in document.media if media.tag != "img" and media.url != stored.url]
        alternates = (link for link in links if link.tag == "link" and "alternate" in link.rel)
        translations = (link.url for link in alternates if not link.media_type.endswith(("xml", "json")))
        if findings.fields is None:
            values = [block.text for block in document.blocks if not block.linked]
        else:
            values = [stated.value for stated in findings.fields if stated.term != "title"]
        shown = ShownItem(
            stored.number,
            stored.url,
            urls.family_of(stored.url),
            is_copy,
            min(_hashes([letters(findings.title or document.title)]), default=0),
            _hashes(map(letters, values)),
            _hashes([*map(picture_identity, pictures), *map(urls.identity, files)]),
            document.language,
            document.canonical,
            tuple(filter(None, map(self._number_of, translations))),
            tuple({number for link in links if link.tag == "a" and (number := self._number_of(link.url))}),
            is_page=not (is_item or is_copy),
        )
        self._shown.append(shown)

    def merges(self) -> dict[int, Merge]:
        uses = Counter(file for page in self._shown for file in page.files)
        common = {file for file, count in uses.items() if count > max(MAX_COPIES, len(self._shown) / 2)}
        for page in self._shown:
            page.files -= common
        return find_merges(self._shown, self._language, urls.key_of)
