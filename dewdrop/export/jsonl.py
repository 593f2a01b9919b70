"""JSON Lines: what `dewdrop records` prints, and the `jsonl` format."""

import msgspec

from dewdrop.export.description import Description
from dewdrop.export.incremental import IncrementalWriter
from dewdrop.model import Record, RecordFile, StatedField

_encode = msgspec.json.Encoder().encode
# JSON allows these inside strings, but some readers of lines split at them.
_LINE_BREAKS = [(character.encode(), b"\\u%04x" % ord(character)) for character in "\x85\u2028\u2029"]
_ALWAYS = frozenset({"term", "value", "uri", "url", "role", "media_type", "path", "sha256", "size"})


def _sparse(part: StatedField | RecordFile) -> dict[str, object]:
    """Without the details that few fields and files have, unless this one has them."""
    return {name: value for name, value in msgspec.structs.asdict(part).items() if value or name in _ALWAYS}


def line(record: Record, **more: str) -> bytes:
    """One record as UTF-8 JSON, ending in a newline."""
    values = msgspec.structs.asdict(record)
    del values["retracted"], values["former_url"], values["retitled_text"], values["omits_withheld"]
    values["metadata"] = [msgspec.structs.asdict(meta) for meta in record.metadata]
    values["fields"] = list(map(_sparse, record.fields))
    values["files"] = list(map(_sparse, record.files))
    values["problem"] = record.problem and msgspec.structs.asdict(record.problem)
    values["left_out"] = record.left_out and msgspec.structs.asdict(record.left_out)
    values |= {name: value for name, value in more.items() if value}
    data = _encode(values)
    for character, escape in _LINE_BREAKS:
        data = data.replace(character, escape)
    return data + b"\n"


def described_line(description: Description) -> bytes:
    """With what the owner adds."""
    publisher, rights = description.publication.publisher, description.default_rights
    return line(description.record, publisher=publisher, rights=rights, licence=description.licence)


class JsonLinesWriter(IncrementalWriter[bytes]):
    summary_type = bytes

    def start(self) -> None:
        self._file = self.open_binary("records.jsonl")

    def write(self, description: Description) -> bytes:
        return described_line(description)

    def take(self, number: int, summary: bytes) -> None:
        self._file.write(summary)
