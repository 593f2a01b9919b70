"""The files that a manifest or a repository's record lists. Unlike those on a page, all are the item's own."""

from dewdrop.analysis.items.files import distinct
from dewdrop.extract.media import is_shown, named_type
from dewdrop.model import Document, FileRole, RecordFile

_USUAL_TYPES = {"viewer": "image/*", "audio": "audio/*", "video": "video/*"}


def described_files(document: Document) -> list[RecordFile]:
    files = []
    for media in document.media:
        url = media.largest or media.url
        kind = media.media_type or named_type(url) or _USUAL_TYPES.get(media.tag, "application/octet-stream")
        role = FileRole.CAPTIONS if media.tag == "track" else FileRole.ORIGINAL if is_shown(kind) else FileRole.TEXT
        files.append(RecordFile(url, role, kind, label=media.label, section=media.section, language=media.language))
        if media.tag == "viewer":
            files.append(RecordFile(media.url, FileRole.THUMBNAIL, named_type(media.url) or "image/*"))
    return distinct([*files, *(RecordFile(url, FileRole.TEXT, named_type(url)) for url in document.full_texts)])
