"""Writes records in dc.bot's ROADS and Index+ formats, with the fields that a map file lists."""

import re
from pathlib import Path

from dewdrop.export.dcbot.keywords import Keywords
from dewdrop.export.dcbot.maps import INDEX_PLUS, ROADS, Map, Rule
from dewdrop.export.description import Description
from dewdrop.export.incremental import IncrementalWriter
from dewdrop.export.writer import ExportJob
from dewdrop.metadata.dublin_core import DublinCoreTerm

_ROADS_OPENING = (Rule("Template-Type", "R", ("DOCUMENT",)), Rule("Handle", "S", ("filename",)))


def _found(rule: Rule, keywords: Keywords) -> list[str]:
    for keyword in rule.keywords:
        if values := keywords.values(keyword, plainest_first=rule.type == "S"):
            return values
    for term in filter(None, map(DublinCoreTerm.of, rule.keywords)):
        if values := [value for name, value in keywords.equivalents if DublinCoreTerm.of(name) == term]:
            return values
    return []


def _values(rule: Rule, keywords: Keywords) -> list[str]:
    if rule.type == "R":
        return list(rule.keywords)
    values = _found(rule, keywords) + [value for keyword in rule.keywords for value in keywords.stated(keyword)]
    if rule.type == "K":
        values = [part.strip() for value in values for part in re.split("[;,]", value) if part.strip()]
    return values[:1] if rule.type == "S" else list(dict.fromkeys(values))


def _label(rule: Rule, record_map: Map) -> str:
    typed = "=".join(filter(None, (rule.itype, rule.ivalue))) if record_map.format == INDEX_PLUS else ""
    return f"{rule.field} ({typed})" if typed else rule.field


def record_text(record_map: Map, keywords: Keywords) -> str:
    lines = [(_label(rule, record_map), value) for rule in record_map.rules for value in _values(rule, keywords)]
    if record_map.format == ROADS:
        # ROADS needs these two lines first, once each, whatever the map says.
        for rule in reversed(_ROADS_OPENING):
            own = [value for label, value in lines if label.lower() == rule.field.lower() and value]
            others = [line for line in lines if line[0].lower() != rule.field.lower()]
            lines = [(rule.field, (own or _values(rule, keywords))[0]), *others]
    return "".join(f"{label}: {value}".rstrip() + "\n" for label, value in lines)


class MapWriter(IncrementalWriter[None]):
    """The `roads` and `index+` formats. They are not in the registry: the map that `--map` names chooses one."""

    def __init__(self, folder: Path, job: ExportJob, record_map: Map) -> None:
        self._map = record_map
        super().__init__(folder, job)

    def setting(self) -> object:
        return self._map, self.last_folder

    def write(self, description: Description) -> None:
        keywords = Keywords(description.record, self.publication, self.last_folder)
        self.path(keywords.filename).write_bytes(record_text(self._map, keywords).encode())
