"""The records that searches list: fetching each once, at its plain address."""

from collections.abc import Iterable
from functools import partial
from urllib.parse import urlsplit

from msgspec import structs

from dewdrop.extract.results_links import shape_of
from dewdrop.model import Document, Find, Link, Page, Problem, Reason, Source, State, Task, digest
from dewdrop.spiders.deepweb_forms import Entry, Forms
from dewdrop.spiders.links import LinkGuide
from dewdrop.spiders.visit import Visit
from dewdrop.strategy.search.echoes import shows_row
from dewdrop.strategy.search.hunt import Hunt
from dewdrop.strategy.search.listing import Hit
from dewdrop.strategy.search.side_links import is_side_link
from dewdrop.strategy.search.words import distinct_words, record_words
from dewdrop.urls import key_of, plain

HIT = "hit"
_PROOFS = 3


class RecordGuide(LinkGuide):
    """The half of the search crawl that deals with records, and with the pages that they link to."""

    source = Source.FORM
    forms: Forms
    run: str

    def __init__(self, links: LinkGuide) -> None:
        super().__init__(links.spider, links.url, "deepweb")
        self.links = links

    def is_known(self, key: str) -> bool:
        """Whether this round has met a record or address, by links or through any form."""
        frontiers = self.spider.frontiers
        if frontiers[self].knows(key) or frontiers[self.links].knows(key):
            return True
        if self.crawl.round == 1:
            return self.workspace.records.number_of(key) is not None
        return any(entry.hunt and key in entry.hunt.planner.index.numbers for entry in self.forms.searched())

    def take_hits(self, visit: Visit, entry: Entry, hits: Iterable[Hit], noindex: bool) -> None:
        hunt = self.forms.hunt_of(entry)
        for hit in hits:
            name = hunt.name(hit)
            if hit.document:
                if not noindex:
                    visit.finds.append(Find(key=name, url=entry.report.page, document=hit.document, source=Source.ROW))
                hunt.describe(name, record_words(hit.document), not noindex)
            elif (task := self._task_for(entry, hunt, hit, name)) and not self.refusal(task):
                visit.follow(task)
            else:
                visit.offered += [(task, None)] if task else []
                stored = self._stored(hunt.key(name))
                hunt.describe(name, record_words(stored) if stored else distinct_words(hit.text), bool(stored))

    def _task_for(self, entry: Entry, hunt: Hunt, hit: Hit, name: str) -> Task | None:
        """None if the record has been fetched."""
        echoes, key, frontiers = entry.profile.echoes, hunt.key(name), self.spider.frontiers
        is_passing = "/" not in name
        if (
            frontiers[self].knows(key)
            or frontiers[self.links].knows(key)
            or (self.crawl.round == 1 and self._stored(key))
        ):
            return None
        url = echoes.to_request(hit.url)
        data: dict[str, object] = {"form": entry.report.id, "name": name}
        if url != hit.url and echoes.proofs < _PROOFS:
            data |= {"written": hit.url, "title": hit.title, "row": hit.text[:1000]}
        if is_passing:
            data["run"], key = self.run, digest(self.run + key)
        return Task(url=url, key=key, kind=HIT, depth=self.depth_behind(entry), priority=1, data=data)

    def depth_behind(self, entry: Entry) -> int:
        return int(min(entry.profile.depth + 1, self.spider.options.depth))

    def _stored(self, key: str) -> Document | None:
        number = self.workspace.records.number_of(key)
        return (
            next((stored.document for stored in self.workspace.records.documents([number])), None) if number else None
        )

    def examine_hit(self, visit: Visit, page: Page, document: Document) -> None:
        data = visit.task.data
        entry = self.forms.entries[data["form"]]
        echoes, is_missing = entry.profile.echoes, self._is_missing(page, document)
        if "row" in data:
            is_right = not is_missing and shows_row(f"{document.title}\n{document.text}", data["title"], data["row"])
            if not is_right and "written" in data and echoes.proofs < _PROOFS:
                visit.no_record(Reason.SAME_PAGE, data["written"])
                self._ask_as_written(visit, digest(document.text))
                return
            # The plain address is as good if it shows the record, or the same page as the written one.
            plain_works = "written" in data or data["plain_gave"] == digest(document.text) or not is_right
            echoes.proofs += 1 if plain_works else -1
            data["needs_echoes"] = not plain_works
            visit.writes.append(partial(self.forms.save, entry))
        if is_missing:
            visit.fail(Problem(Reason.BROKEN, 'a "not found" page sent as HTTP 200'))
        else:
            self.record_hit(visit, entry, data["name"], page, document)

    def record_hit(self, visit: Visit, entry: Entry, name: str, page: Page, document: Document) -> None:
        hunt, echoes = self.forms.hunt_of(entry), entry.profile.echoes
        if "/" in name:
            url = self.address(echoes.plain(page.url))
            needs_echoes = visit.task.data.get("needs_echoes", echoes.proofs < 0 and "written" not in visit.task.data)
            self.record(visit, page, document, key=key_of(url), url=plain(page.url) if needs_echoes else url)
        elif document.canonical in self.scope and key_of(document.canonical) != key_of(page.url):
            self.record(visit, page, document, key=key_of(document.canonical), url=plain(document.canonical))
        else:
            self.record(visit, page, document, key=name, url=entry.report.page, source=Source.ROW)
            # Its links to "the next hit" and the like are as short-lived as its own.
            script = shape_of(page.url).partition("?")[0]
            document = structs.replace(
                document, links=[k for k in document.links if not shape_of(k.url).startswith(script)]
            )
        template = entry.profile.template
        hunt.describe(name, record_words(document, template.texts if template else ()), bool(visit.finds))
        visit.writes.append(partial(self.forms.save_events, entry))
        self._follow_links(visit, page, document)

    def hit_failed(self, visit: Visit, problem: Problem) -> None:
        data = visit.task.data
        if "written" in data and visit.page:
            visit.state = State.DONE
            visit.no_record(Reason.SAME_PAGE, data["written"])
            self._ask_as_written(visit, "")
        else:
            self._describe_without_page(visit, None)

    def _ask_as_written(self, visit: Visit, plain_gave: str) -> None:
        task = visit.task
        data = {name: value for name, value in task.data.items() if name not in ("written", "via")}
        again = structs.replace(task, url=task.data["written"], key=digest(task.key), attempts=0, priority=2)
        again.data = data | {"plain_gave": plain_gave}
        visit.follow(again)

    def _describe_without_page(self, visit: Visit, stored: Document | None) -> None:
        entry = self.forms.entries[visit.task.data["form"]]
        words = record_words(stored) if stored else []
        self.forms.hunt_of(entry).describe(visit.task.data["name"], words, bool(stored))
        visit.writes.append(partial(self.forms.save_events, entry))

    def redirected(self, visit: Visit, url: str) -> None:
        if visit.task.kind == HIT and self.crawl.round == 1 and (stored := self._stored(self.key(url))):
            visit.no_record(Reason.REDIRECTED, url)
            self._describe_without_page(visit, stored)
        else:
            super().redirected(visit, url)

    def obsolete(self, task: Task) -> Problem | None:
        if task.data.get("run", self.run) != self.run:
            return Problem(Reason.LISTING, "asked again after a stop")
        if "written" in task.data and self.forms.entries[task.data["form"]].profile.echoes.proofs < 0:
            # Since it was queued, its plain address has been shown not to work.
            task.url = task.data.pop("written")
            del task.data["row"]
        return super().obsolete(task)

    def new_links(self, page: Page, document: Document) -> list[Link]:
        """Links to other records lose their echoes too."""
        links, script = [], shape_of(page.url).partition("?")[0]
        for link in super().new_links(page, document):
            if self.spider.frontiers[self.links].knows(self.key(link.url)):
                continue
            for entry in self.forms.searched() if shape_of(link.url).startswith(script) else ():
                if entry.profile.echoes.dropped and not entry.endpoint.made(link.url):
                    link = structs.replace(link, url=entry.profile.echoes.to_request(link.url))
            links.append(link)
        return links

    def _follow_links(self, visit: Visit, page: Page, document: Document) -> None:
        start = len(visit.offered)
        super()._follow_links(visit, page, document)
        paths = [urlsplit(page.url).path.rstrip("/")]
        texts = {link.url: link.text for link in document.links}
        for place, (task, problem) in enumerate(visit.offered[start:], start):
            is_search = any(entry.endpoint.made(task.url) for entry in self.forms.searched())
            if not problem and (is_search or is_side_link(task.url, texts.get(task.url, ""), paths)):
                visit.offered[place] = (task, Problem(Reason.WORTHLESS, "another search" if is_search else ""))

    def readdress(self, entry: Entry, example: str) -> None:
        """Take newly learnt echoes out of the addresses of records that were found before."""
        records, echoes, script = self.workspace.records, entry.profile.echoes, shape_of(example).partition("?")[0]
        for crawl in (self.links.name, self.name) if echoes.proofs >= 0 and not echoes.by_position else ():
            for key, url, _ in records.addresses(crawl):
                address = echoes.plain(url)
                if address != url and shape_of(url).startswith(script) and key == key_of(url):
                    records.readdress(key, key_of(address), address)
