"""Writes the site: each record's own files, and then its lists, search and server rules from their summaries."""

import logging
from collections.abc import Iterator
from itertools import chain
from tempfile import TemporaryFile
from urllib.parse import urlsplit

from dewdrop.export.copying import other_files
from dewdrop.export.description import Description
from dewdrop.export.essays import Essays
from dewdrop.export.incremental import IncrementalWriter
from dewdrop.export.name import site_name
from dewdrop.export.site.addresses import HOME, file_of, new_home
from dewdrop.export.site.browse import Lists
from dewdrop.export.site.index import SearchIndex, folds
from dewdrop.export.site.lookup import Lookup
from dewdrop.export.site.pages import PageWriter
from dewdrop.export.site.record import RecordWriter
from dewdrop.export.site.rules import OldSiteRules
from dewdrop.export.site.summary import RecordSummary, Summaries
from dewdrop.export.site.words import Words, catalogue_text
from dewdrop.export.sitemaps import Sitemap
from dewdrop.export.writer import render, resource
from dewdrop.extract.media import picture_identity
from dewdrop.model import digest, now
from dewdrop.store.export_queries import ExportQueries
from dewdrop.store.outline import files_of_gone_records
from dewdrop.urls import Scope, key_of

logger = logging.getLogger(__name__)


class SiteWriter(IncrementalWriter[RecordSummary | None]):
    summary_type = RecordSummary | None
    quotes_titles = True

    def start(self) -> None:
        workspace = self.job.workspace
        essays = Essays(workspace)
        self._lookup = Lookup(workspace, essays.redactor)
        words = Words.of(workspace, self.job.options, self._lookup.language)
        name = self.publication.publisher or site_name(workspace)
        self._pages = PageWriter(self.path, name, new_home(workspace), words)
        self._records = RecordWriter(workspace, self._pages, essays, self._lookup, self.place)
        self._scratch = self.job.open_files.enter_context(TemporaryFile(dir=self.folder))  # noqa: SIM115
        self._summaries, self._saved = Summaries(self._scratch), workspace.files.stamp()

    def setting(self) -> object:
        pages = self._pages
        return pages.name, pages.home, vars(pages.words), self.job.workspace.catalogue.withholding()

    def write(self, description: Description) -> RecordSummary | None:
        return self._records.write(description) if self._lookup.has_page(description.record.number) else None

    def surroundings(self, number: int, summary: RecordSummary | None) -> str:
        if not summary:
            return str(self._lookup.has_page(number))
        around = self._lookup.surroundings(number, summary.url), list(map(self._lookup.link, summary.links))
        return digest(repr((around, self._lookup.has_page(number), summary.names_files and self._saved)))

    def take(self, number: int, summary: RecordSummary | None) -> None:
        if summary:
            self._summaries.put(summary)

    def finish(self) -> None:
        pages, words = self._pages, self._pages.words
        lists, index = Lists(self._summaries, self._lookup, pages), SearchIndex(self.folder / "search")
        sitemap = Sitemap(self.folder, "sitemap", pages.home)
        taken, unsaved, introduction = set[str](), 0, ""
        for done, summary in enumerate(self._summaries):
            self.job.progress("Indexing the static edition", done, self.job.total)
            lists.add(summary)
            index.add(summary.card, summary.card.title, summary.words.split())
            taken.update(summary.checksums)
            unsaved, introduction = unsaved + summary.unsaved, introduction or summary.introduction
            if pages.home and summary.is_indexable:
                sitemap.add(pages.canonical(summary.card.page))
        index.finish()
        total = lists.count()
        for done, page in enumerate(chain(lists.write(), [HOME])):
            self.job.progress("Writing the static edition's lists", done, max(done, total))
            if pages.home:
                sitemap.add(pages.canonical(page))
        sitemap.finish()
        home = {"ways": lists.ways(), "cards": lists.showcase(), "introduction": introduction, "made": now()}
        pages.write("home.html", HOME, title="", rights=self.publication.rights, **home)
        pages.write("search.html", "search.html", title=words("Search"), folds=folds())
        for name in ("style.css", "search.js", "viewer.js", "captions.js"):
            (self.folder / name).write_bytes(resource(f"site/{name}").encode())
        (self.folder / "words.po").write_bytes(catalogue_text(words.base).encode())
        (self.folder / "DEPLOY.txt").write_bytes(render("site/DEPLOY.txt", home=pages.home))
        other = list(self._place_other_files(taken))
        del taken, lists  # The rules need as much memory again.
        self._write_rules(other)
        self._scratch.close()
        if unsaved:
            lacking = "1 file that has" if unsaved == 1 else f"{unsaved:,} files that have"
            was_tried = self.job.workspace.files.totals()[0]
            advice = "The report says why." if was_tried else "`dewdrop rescue` saves a site's files."
            logger.warning("The static edition lacks %s not been saved. %s", lacking, advice)

    def _place_other_files(self, taken: set[str]) -> Iterator[tuple[str, str]]:
        """Yields their old and new addresses. An item that is gone takes its files with it, at every size."""
        workspace = self.job.workspace
        gone = list(files_of_gone_records(workspace.db))
        taken |= {file.sha256 for file in workspace.files.among({key_of(file.url) for file in gone}).values()}
        pictures = {picture_identity(file.url) for file in gone if file.media_type.startswith("image/")}
        for file in other_files(workspace, taken, self.job.progress):
            if not (file.media_type.startswith("image/") and picture_identity(file.url) in pictures):
                self.place(file.path, address := file_of(file.url, file.path, file.sha256))
                yield file.url, address

    def _write_rules(self, other_files: list[tuple[str, str]]) -> None:
        first = ExportQueries(self.job.workspace.db).first()
        assert first
        in_place = urlsplit(self.publication.base_url).path
        rules = OldSiteRules(self.folder, first[0], self._pages.home or in_place, self.job.open_files)
        rules.add(Scope.of(first[0]).base_url(first[0]), HOME)
        own = (moved for summary in self._summaries for moved in summary.moved)
        for url, page in chain(own, other_files, self._lookup.old.all()):
            rules.add(url, page)
        rules.finish()
