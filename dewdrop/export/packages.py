"""What the packages for Omeka and DSpace share: a record's fields, files and text, gathered as one item."""

from html import escape
from typing import NamedTuple, TypeVar

from dewdrop.escaping import one_line, web_address
from dewdrop.export.copying import name_for, saved_files
from dewdrop.export.description import Description
from dewdrop.export.essays import Essays
from dewdrop.export.incremental import IncrementalWriter
from dewdrop.model import FileRole, Record, RecordFile, RecordKind, StatedField
from dewdrop.urls import key_of, site_of

HTML = "text/html"
Row = TypeVar("Row")


class PackagedItem(NamedTuple):
    fields: list[StatedField]
    """A field's `uri` is on another site, as the old site's own lists and searches will be gone."""
    files: dict[str, RecordFile]
    """By name, in order."""
    html: str
    """Its essay or transcript, and those of its parts."""
    pictures: list[str]
    """The names of further files, which only `html` shows."""
    unsaved: int


def labelled(stated: StatedField, label: str = "") -> str:
    """The value, for a field whose name does not say what it is."""
    return f"{label or stated.label.rstrip(': ')}: {stated.value}"


def with_links_apart(fields: list[StatedField]) -> list[StatedField]:
    """For a system whose values cannot be links."""
    linked = (one for one in fields if one.uri and one.uri != one.value)
    return [*fields, *(StatedField("Related", "relation", f"{one.value}: {one.uri}") for one in linked)]


def caption_of(file: RecordFile) -> str:
    """Such as "Book 2 > fol. 3r" or "Side 1 > Captions (fr)". Empty if the site says nothing of the file."""
    place = " > ".join(filter(None, (*file.section, file.label, "Captions" * (file.role == FileRole.CAPTIONS))))
    return one_line(f"{place} ({file.language})" if file.language else place)


def _fields(description: Description) -> list[StatedField]:
    record, fields = description.record, []
    for stated in description.catalogued:
        uri = web_address(stated.uri)
        uri = uri if uri and site_of(uri) != site_of(record.found_at) else ""
        fields += [StatedField(stated.label, stated.term, stated.value, uri, stated.language)] if stated.value else []
    if record.kind == RecordKind.PAGE and record.media_type == HTML:
        fields.append(StatedField("Type", "type", "Web page"))
    return fields


def _is_saved_document(record: Record) -> bool:
    """Then its text is in the package already, as the document."""
    return record.media_type != HTML and any(file.path and file.url == record.url for file in record.files)


class PackageWriter(IncrementalWriter[Row | None]):
    """Each item and page becomes an item of the other system. An item's files and transcripts go with it."""

    quotes_titles = True

    def start(self) -> None:
        self._essays = Essays(self.job.workspace)

    def setting(self) -> object:
        return self.job.workspace.catalogue.withholding(), self.job.workspace.files.stamp()

    def write(self, description: Description) -> Row | None:
        is_part = description.record.kind == RecordKind.FILE and description.record.part_of
        return None if is_part else self.write_item(description)

    def write_item(self, description: Description) -> Row:
        raise NotImplementedError

    def pack(self, description: Description, folder: str, address: str = "") -> PackagedItem:
        """Put a record's files into `folder`. Its text will look for pictures at `address`."""
        record, workspace = description.record, self.job.workspace
        parts = workspace.catalogue.parts_of(record.number) if record.full_texts else []
        files = dict(saved_files(record))
        names = {file.path: name for name, file in files.items()}

        def picture_for(url: str) -> str:
            if not (saved := workspace.files.get(key_of(url))):
                return ""
            return address + names.setdefault(
                saved.path, name_for(f"{record.number}-{len(names) + 1}", url, saved.path)
            )

        def html_of(one: Description) -> str:
            # The other system numbers its items only as it imports them, so links keep their old addresses.
            return "" if _is_saved_document(one.record) else self._essays.html(one, web_address, picture_for)

        html = html_of(description)
        for part in parts:
            if text := html_of(Description(part, self.publication)):
                label = next((caption_of(file) for file in record.files if file.url == part.url), "")
                html += f"<h2>{escape(label)}</h2>{text}" if label else text
        for path, name in names.items():
            self.place(path, f"{folder}/{name}")
        read = {part.url for part in parts if part.media_type == HTML}
        unsaved = {file.url for file in record.files if not file.path and file.role != FileRole.THUMBNAIL} - read
        pictures = [name for name in names.values() if name not in files]
        return PackagedItem(_fields(description), files, html, pictures, len(unsaved))
