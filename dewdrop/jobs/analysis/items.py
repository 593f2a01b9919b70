"""The step of analysis that gives each record its kind, fields and files."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice

from msgspec import msgpack
from msgspec.structs import replace

from dewdrop import urls
from dewdrop.analysis.items.data_files import described_items, may_list_items, names_of
from dewdrop.analysis.items.described import described_files
from dewdrop.analysis.items.fields import own_fields, planned_fields
from dewdrop.analysis.items.files import distinct, idle_players, leads_to_page, linked_files, own_files, own_media
from dewdrop.analysis.items.placement import DESCRIPTIONS, Placement, Traits, is_beneath, place_records
from dewdrop.analysis.reading import Content
from dewdrop.analysis.template import Cleaned, SiteTemplate
from dewdrop.errors import passing_over
from dewdrop.extract.iiif import MANIFEST
from dewdrop.extract.media import DESCRIBED_BY
from dewdrop.extract.strings import decode, shorten
from dewdrop.jobs.analysis.batches import TICK_ITEMS
from dewdrop.jobs.analysis.changes import Staleness, find_changes
from dewdrop.jobs.analysis.containers import within_collections, within_trails
from dewdrop.jobs.survey.pages import HTML, SitePages
from dewdrop.metadata.authorities import linked_names
from dewdrop.metadata.stated import filled, letters, stated_fields
from dewdrop.model import (
    Block,
    FileRole,
    FoundBy,
    Page,
    Problem,
    Progress,
    Reason,
    RecordFile,
    RecordKind,
    StatedField,
    digest,
)
from dewdrop.plan.apply import Findings
from dewdrop.store.curation import MAX_TITLE
from dewdrop.store.plans import Found
from dewdrop.store.readings import Readings
from dewdrop.store.records import Stored
from dewdrop.store.traits import TraitStore
from dewdrop.store.workspace import Workspace

MAX_HONORIFIC = len("Professor")


class Cataloguer:
    """It takes up where the survey has left off. Making one places every record."""

    def __init__(self, workspace: Workspace, progress: Progress) -> None:
        self._workspace, self._plan, self._pages = workspace, workspace.plans.plan(), SitePages(workspace)
        self._number_of, self._type_of = self._pages.number_of, self._pages.type_of
        self._template = SiteTemplate()
        changes = find_changes(workspace)
        self.inputs, self.unread_characters = changes.inputs, 0
        unread = changes.inputs.keys() - Readings(workspace.db).contexts().keys() | set(changes.stale)
        for done, stored in enumerate(workspace.records.documents()):
            if done % TICK_ITEMS == 0:
                progress("Finding the site's menus and footers", done, len(self.inputs))
            if stored.number in unread:
                self.unread_characters += sum(len(block.text) for block in stored.document.blocks)
            with passing_over(stored.url):
                self._template.learn(stored.url, stored.document)
        self._listed: dict[int, list[StatedField]] = {}
        self._place(self._all_traits(changes, progress))

    def _found(self, stored: Stored) -> Found | None:
        is_read = stored.document.media_type == HTML and (self._pages.is_surveyed(stored) or stored.document.is_entry)
        return self._workspace.plans.found_on(stored.number) if is_read else None

    def _all_traits(self, changes: Staleness, progress: Progress) -> list[Traits]:
        store, done = TraitStore(self._workspace.db), 0
        store.forget(changes.gone)
        documents = self._workspace.records.some_documents(changes.stale)
        while batch := list(islice(documents, TICK_ITEMS)):
            progress("Joining files to their items", done, len(changes.stale))
            store.put((self._safe_traits(stored), self.inputs[stored.number]) for stored in batch)
            done += len(batch)
        return list(store.all())

    def _safe_traits(self, stored: Stored) -> Traits:
        is_page = stored.document.media_type == HTML
        if self._pages.is_surveyed(stored) or stored.document.is_entry:
            with passing_over(stored.url):
                return self._traits(stored)
        is_item = not is_page or stored.source in (FoundBy.ROW, FoundBy.HARVEST, FoundBy.SEMWEB)
        kind = RecordKind.ITEM if is_item else RecordKind.PAGE
        return Traits(stored.number, stored.url, stored.document.media_type, "", 0, settled=kind)

    def _place(self, every: list[Traits]) -> None:
        records = [one for one in every if not one.settled]
        parted = {number for number, one in self._workspace.records.all_corrections() if one.is_distinct}
        self._placed = {one.number: Placement(one.settled) for one in every if one.settled == RecordKind.PAGE}
        self._placed |= place_records(records, self._number_of, parted)
        self._read_data_files(records)
        trails = {one.number: one.trail for one in records if one.trail}
        self._within = within_trails(self._pages, trails) | within_collections(self._pages)

    def context(self, number: int) -> str:
        """A digest of all that a record's content is made from."""
        placed = self._placed.get(number) or Placement()
        others = [*placed.helpers, *placed.parts, placed.part_of or number]
        around = [(self.inputs.get(other), self._within.get(other)) for other in others]
        return digest(msgpack.encode((self.inputs[number], placed, self._listed.get(number), around)))

    def read(self, stored: Stored) -> tuple[Content, list[Block]]:
        """Its content, and the blocks that are its own. One that cannot be read keeps its title and text."""
        with passing_over(stored.url):
            cleaned = self._template.clean(stored.url, stored.document)
            return self._content(stored, cleaned), cleaned.blocks
        document = stored.document
        return Content(document.title, document.text, [], (self._placed.get(stored.number) or Placement()).kind), []

    def _traits(self, stored: Stored) -> Traits:
        url, document = stored.url, stored.document
        cleaned, found = self._template.clean(url, document), self._found(stored)
        title = letters((found and found.findings.title) or cleaned.title)
        traits = Traits(stored.number, url, document.media_type, title, len(cleaned.text), document.canonical)
        linked: list[str] = []
        if found:
            traits.kind, traits.copy_of, traits.why = found.findings.kind, found.copy_of, found.why
            traits.is_start = not document.is_entry and self._pages.is_start(stored)
            shown = own_media(url, document, cleaned, self._type_of, found.findings.pictures)
            linked = [
                *(file.url for file in linked_files(url, document, cleaned, self._type_of)),
                *[link.url for link in document.links if link.rel == DESCRIBED_BY][:1],
                *(link.url for link in document.links if self._type_of(link.url) == MANIFEST),
                *(link.url for link in document.links if is_beneath(link.url, url) and not document.is_entry),
                *(media.target for media in shown if leads_to_page(media, url, self._type_of)),
            ]
            traits.trail = found.findings.trail
        elif document.media_type in DESCRIPTIONS:
            linked = [file.url for file in described_files(document)]
        traits.files = tuple({one: None for one in map(self._number_of, linked) if one and one != stored.number})
        return traits

    def _is_item(self, number: int) -> bool:
        return bool((placed := self._placed.get(number)) and placed.kind == RecordKind.ITEM and not placed.left_out)

    def _read_data_files(self, records: Sequence[Traits]) -> None:
        files = [one.number for one in records if may_list_items(one.url, one.media_type)]
        files = [number for number in files if not self._placed[number].copy_of]
        items = {one.number: one for one in records if files and self._is_item(one.number) and one.media_type == HTML}
        uses = Counter(name for item in items.values() for name in names_of(item.url))
        named = {name: item.number for item in items.values() for name in names_of(item.url) if uses[name] == 1}
        for stored in (stored for number in files for stored in self._workspace.records.documents([number])):
            text, _ = decode(Page(stored.url, self._workspace.pages.body(stored.body) or b""))
            rows = described_items(
                stored.url,
                text,
                lambda url: number if (number := self._number_of(url)) in items else None,
                named,
                lambda number, cell: items[number].title == letters(cell),
            )
            for number, row in rows:
                self._listed[number] = filled(self._listed.get(number, []), stated_fields(row, [], self._plan.labels))
                self._placed[stored.number] = Placement(RecordKind.PAGE, Problem(Reason.DATA_FILE))

    def _cleaned(self, numbers: Sequence[int]) -> list[tuple[Stored, Cleaned]]:
        documents = self._workspace.records.documents(numbers) if numbers else ()
        return [(stored, self._template.clean(stored.url, stored.document)) for stored in documents]

    def _content(self, stored: Stored, cleaned: Cleaned) -> Content:
        placed = self._placed.get(stored.number) or Placement()
        content = Content(cleaned.title, cleaned.text, cleaned.metadata, placed.kind, placed.left_out, placed.part_of)
        content.copy_of = placed.copy_of
        document = stored.document
        if placed.left_out:
            return content
        if placed.part_of:
            # A file's own properties tell of its scanning, not of the item.
            ((item, of_item),) = self._cleaned([placed.part_of])
            content.title = self._described(item, of_item, self._findings(item))[0]
            content.files = [RecordFile(stored.url, FileRole.TEXT, document.media_type)]
            return content
        is_item = placed.kind == RecordKind.ITEM
        findings = self._findings(stored)
        title, content.fields = self._described(stored, cleaned, findings)
        if document.canonical and self._number_of(document.canonical) == stored.number:
            is_other = self._pages.has_record(document.canonical) and urls.key_of(document.canonical) != stored.key
            content.address = urls.plain(document.canonical) if is_other else ""
        content.files = self._files(stored, cleaned, findings)
        content.within = next(filter(None, map(self._within.get, (stored.number, *placed.helpers))), [])
        if document.transcript and any(file.role == FileRole.CAPTIONS for file in content.files):
            content.text += f"\n{document.transcript}"
        content.authorities = linked_names(
            link for link in document.links if link.block >= 0 and cleaned.kept[link.block]
        )
        if is_item:
            self._fill(content, stored, placed)
            content.title, content.players = title, idle_players(stored.url, document, cleaned, content.files)
        return content

    def _files(self, stored: Stored, cleaned: Cleaned, findings: Findings) -> list[RecordFile]:
        if stored.document.media_type in DESCRIPTIONS:
            return described_files(stored.document)
        document = replace(stored.document, media=[*stored.document.media, *findings.media])
        return own_files(stored.url, document, cleaned, self._type_of, findings.pictures)

    def _findings(self, stored: Stored) -> Findings:
        return found.findings if (found := self._found(stored)) else Findings()

    def _described(self, stored: Stored, cleaned: Cleaned, findings: Findings) -> tuple[str, list[StatedField]]:
        """Its title and fields: by the plan, unless that has no slot which this page fills."""
        template, labels = self._plan.named(findings.template), self._plan.labels
        if findings.fields or findings.title:
            fields = planned_fields(
                stored.document, cleaned, labels, findings, template.ignored_tags if template else ()
            )
        else:
            fields = own_fields(stored.document, cleaned, labels)
        return shorten(findings.title, MAX_TITLE) or _title(cleaned, fields), fields

    def _fill(self, content: Content, stored: Stored, placed: Placement) -> None:
        media_type, best = stored.document.media_type, list[RecordFile]()
        for helper, cleaned in self._cleaned(placed.helpers):
            if helper.document.media_type != "text/html":
                content.fields = filled(content.fields, own_fields(helper.document, cleaned, self._plan.labels))
            files = self._files(helper, cleaned, self._findings(helper))
            # A viewer or a manifest has the picture at its largest, and the page only a preview.
            is_larger = not cleaned.rows or helper.document.media_type != "text/html"
            originals = [file for file in files if file.role == FileRole.ORIGINAL] if is_larger else []
            previews = {file.url for file in content.files if file.role == FileRole.THUMBNAIL} if originals else set()
            own = [file for file in content.files if file.role != FileRole.ORIGINAL or file.url not in previews]
            best += originals
            content.files = distinct([*best, *own, *(files if is_larger or not own else ())])
        content.fields = filled(content.fields, self._listed.get(stored.number, ()))
        parts = self._workspace.records.documents(placed.parts) if placed.parts else ()
        texts = [RecordFile(part.url, FileRole.TEXT, part.document.media_type) for part in parts]
        if self._pages.is_surveyed(stored) and not media_type.endswith(("html", "manifest", "oai_dc")):
            texts.append(RecordFile(stored.url, FileRole.TEXT, media_type))
        content.files = distinct([*content.files, *texts])


def _title(cleaned: Cleaned, fields: Sequence[StatedField]) -> str:
    """A row labelled as the title, unless the heading says the same. Beside a person's name, "Title" is Dr."""
    rows = {row.label for row in cleaned.rows} or {block.text for block in cleaned.blocks if block.tag == "th"}
    titles = [stated.value for stated in fields if stated.term == "title" and stated.label in rows]
    is_named = any(letters(stated.value) == letters(cleaned.title) for stated in fields)
    return titles[0] if titles and not is_named and len(titles[0]) > MAX_HONORIFIC else cleaned.title
