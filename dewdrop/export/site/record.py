"""Writes one record's page and files, and sums it up."""

from html import unescape

import regex
from markupsafe import Markup

from dewdrop.escaping import one_line, web_address
from dewdrop.export.citations import PDF, citation_tags
from dewdrop.export.description import Description
from dewdrop.export.direction import direction_of
from dewdrop.export.essays import Essays
from dewdrop.export.site.addresses import page_of
from dewdrop.export.site.browse import headings_of, list_for
from dewdrop.export.site.index import words_of
from dewdrop.export.site.lookup import Lookup
from dewdrop.export.site.media import Download, Place, RecordMedia, chapters
from dewdrop.export.site.pages import PageWriter
from dewdrop.export.site.summary import Card, RecordSummary
from dewdrop.metadata import fields as f
from dewdrop.metadata.stated import DATE_TERMS, letters
from dewdrop.model import Record, RecordKind, StatedField
from dewdrop.store.workspace import Workspace

BYLINE_CREATORS, MIN_INTRODUCTION_WORDS = 2, 9
_TAGGED = ("title", "creator", "date", "subject", "rights", "identifier")
_INLINE_TAG, _ANY_TAG = regex.compile(r"</?(?:a|b|i|u|em|span|strong)\b[^>]*>"), regex.compile("<[^>]*>")


def _from_page(address: str) -> str:
    return address if not address or "://" in address else f"../{address}"


class RecordWriter:
    def __init__(
        self,
        workspace: Workspace,
        pages: PageWriter,
        essays: Essays,
        lookup: Lookup,
        place: Place,
    ) -> None:
        self._workspace, self._pages, self._essays, self._lookup, self._place = workspace, pages, essays, lookup, place
        self._redactor, self._links = essays.redactor, list[str]()

    def _link(self, url: str) -> str:
        self._links.append(url)
        return self._lookup.link(url)

    def write(self, description: Description) -> RecordSummary:
        self._links.clear()
        record, redactor, page = description.record, self._redactor, page_of(description.record.number)
        is_item = record.kind == RecordKind.ITEM
        hidden = redactor.hidden_files(record)
        media = RecordMedia(self._workspace, [file for file in record.files if file not in hidden], self._place)
        essay = self._essays.html(
            description,
            lambda url: _from_page(media.linked(url) or self._link(url)),
            lambda url: _from_page(media.illustration(url)),
        )
        prose = unescape(_ANY_TAG.sub("\n", _INLINE_TAG.sub("", essay)))
        sheets, recordings, downloads = media.sheets(but_for_text=not is_item), media.recordings(), media.downloads()
        is_poster = len(sheets) == 1 and any(not recording.is_sound for recording in recordings)
        files = self._workspace.catalogue.parts_of(record.number) if record.full_texts else []
        parts = [Description(part, description.publication) for part in files]
        creators, dates = record.values("creator"), record.values(*DATE_TERMS)
        byline = one_line(" · ".join(creators[:BYLINE_CREATORS] + dates[:1]))
        fields = self._fields(description, "" if is_item else letters(prose))
        values = [value for _, linked in fields for value, _ in linked]
        names = (*record.entities.people, *record.entities.places, *record.entities.organisations)
        self._pages.write(
            "record.html",
            page,
            record=record,
            language=description.language,
            direction=direction_of(" ".join([description.title, *values, prose])),
            direction_of=direction_of,
            title=description.title,
            byline=byline,
            tags=self._tags(description, downloads),
            around=self._lookup.surroundings(record.number, record.url),
            sheets=[] if is_poster else sheets,
            poster=sheets[0].shown if is_poster else "",
            chapters=chapters(list(enumerate(sheets, 1))),
            recordings=recordings,
            downloads=downloads,
            unsaved=media.unsaved,
            fields=fields,
            essay=Markup(essay),
            parts=parts,
            rights=description.default_rights,
            cited=[one_line("; ".join(creators)), one_line("".join(dates[:1]))],
            suggested=[name for name in names if redactor.label(record, name) == name],
        )
        spoken = (line for recording in recordings for track in recording.tracks for line in track.lines)
        labels = (text for sheet in sheets for text in (sheet.label, *sheet.section))
        texts = [prose, record.picture_text, *values, *spoken, *labels, *(part.text for part in parts)]
        olds = (record.url, record.friendly_url, record.former_url)
        lines = map(one_line, prose.split("\n") if record.number == 1 and not is_item else ())
        return RecordSummary(
            record.number,
            Card(page, description.title, byline, media.card_picture(), description.language),
            is_item,
            description.is_indexable,
            headings_of(record),
            " ".join(sorted(words_of(" ".join(texts)))),
            sorted(media.checksums | {file.sha256 for file in hidden}),
            media.moved + [(url, page) for url in olds if url and url != record.found_at],
            media.unsaved,
            next((line for line in lines if len(line.split()) >= MIN_INTRODUCTION_WORDS), ""),
            record.url,
            list(dict.fromkeys(self._links)),
            media.is_asked,
        )

    def _fields(self, description: Description, in_text: str) -> list[tuple[str, list[tuple[str, str]]]]:
        """Each label with its values and their links. An essay's own table is not given again."""
        found = []
        for label, stated in description.labelled.items():
            is_ours = one_line(stated[0].label) != label
            if is_ours or not in_text or any(letters(text) not in in_text for text in (label, stated[0].value)):
                values = [self._value(description.record, one) for one in stated]
                found.append((self._pages.words(label) if is_ours else label, values))
        return found

    def _value(self, record: Record, stated: StatedField) -> tuple[str, str]:
        value = one_line(stated.value)
        url = stated.uri or (value if stated.term in ("rights", "license") and web_address(value) else "")
        if url and self._redactor.hides(url):
            return self._redactor.redacted(record, [(url, value)])[0], ""
        return value, _from_page(list_for(record, stated) or (url and self._link(url)))

    def _tags(self, description: Description, downloads: list[Download]) -> list[tuple[str, str]]:
        record, home = description.record, self._pages.home
        tags = [(name, value) for name, value in citation_tags(description) if not name.endswith("_url")]
        tags += [("citation_pdf_url", home + one.address) for one in downloads if one.media_type == PDF and home][:1]
        tags += [(f"DC.{one.term}", one.value) for one in description.catalogued if one.term in _TAGGED]
        summaries = (fact.value for fact in description.of(f.DESCRIPTION, f.EXCERPT)[:1])
        tags += [("description", text) for text in summaries if self._redactor.label(record, text) == text]
        return [*tags, *record.robots.items()]
