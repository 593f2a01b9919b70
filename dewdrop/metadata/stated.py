"""A record's stated fields, gathered from its labelled rows and its tags."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from html import unescape
from importlib.resources import files

from msgspec.structs import replace

from dewdrop.escaping import one_line, web_address
from dewdrop.metadata.dublin_core import DublinCoreTerm, Statement
from dewdrop.metadata.labels import label_key, read_label
from dewdrop.model import Meta, StatedField

DATE_TERMS = ("date", "issued", "created")
MAX_ROW_CODE = 100
"""Characters. A longer value labelled as a date or an identifier is an explanation of one."""

_TRUST = ("dublin-core", "citation", "json-ld", "row", "coins", "meta", "feed", "file")
"""Where a value may come from, most trusted first."""
_ONE_SOURCE = ("title", "creator", "contributor", "date", "publisher", "type", "language", "modified")
"""Rows do not add to what better tags say of these, so that no author is listed in two spellings."""
_LISTED = ("creator", "contributor", "subject", "coverage")
_DEFINITION = re.compile(r"(?:an?|the) (?:person|name|entity|individual|organi[sz]ation)\b", re.I)
_NOTHING = re.compile(r"\W*|none|null|nan|n/a|admin", re.I)
_UNKNOWN = re.compile(r"unknown|not known", re.I)
_UNDATED = re.compile(r"undated|unknown|[ns]\.? ?[df]\.?|o\. ?J\.|.*(?:century|siglo|siècle|s[eé]colo|século).*", re.I)
_TAG = re.compile(r"</?(?:a|br|div|em|i|p|span|strong|u)(?:\s[^<>]*)?/?>")
_ENTITY = re.compile(r"&(?:#\d+|#x[0-9a-f]+|amp|quot|apos|nbsp|lt|gt);", re.I)
_NOT_LETTERS = re.compile(r"[\W_]+")


def letters(text: str) -> str:
    """What two spellings of one value share."""
    return _NOT_LETTERS.sub("", text).casefold()


@cache
def _tags(vocabulary: str) -> dict[str, str]:
    table = tomllib.loads((files(__package__) / "tags.toml").read_text(encoding="utf-8")).get(vocabulary, {})
    return {name.strip(): term for term, names in table.items() for name in names.split(",")}


def _dublin_core_term(statement: Statement) -> str:
    element, qualifiers = statement.term
    if not statement.answers(DublinCoreTerm(element, frozenset())):
        return ""
    names = [f"{element}.{qualifier}" for qualifier in sorted(qualifiers)]
    # The day of deposit or of review is not the date of the work.
    if element != "date" or not qualifiers:
        names.append(element)
    return next(filter(None, map(_tags("dublin-core").get, names)), "")


def meaning(meta: Meta) -> tuple[str, str, str]:
    """A tag's vocabulary, its term and its value."""
    if statement := Statement.of(meta):
        return "dublin-core", _dublin_core_term(statement), statement.value
    name = meta.name.strip().lower()
    if name.startswith(("citation_", "bepress_citation_")):
        return "citation", _tags("citation").get(name.partition("citation_")[2], ""), meta.value
    if meta.source in ("microdata", "rdfa"):
        return "json-ld", _tags("json-ld").get(re.split("[:/]", name)[-1], ""), meta.value
    tags = _tags("file" if meta.source == "feed" else meta.source)
    return meta.source, tags.get(name.replace("(s)", "").rstrip(":. "), ""), meta.value


def _row_term(row: StatedField) -> str:
    """A glossary has rows called "Author" and "ISBN" too, which explain those words and say nothing of the page."""
    if statement := Statement.of(Meta(row.label, row.value)):
        return _dublin_core_term(statement)
    term, value = row.term or (label.term if (label := read_label(row.label)) else ""), row.value
    has_digit = any(map(str.isdigit, value))
    if term in DATE_TERMS:
        return term if len(value) <= MAX_ROW_CODE and (has_digit or _UNDATED.fullmatch(value)) else ""
    if term == "identifier":
        return term if " " not in value or (has_digit and len(value) <= MAX_ROW_CODE) else ""
    return "" if term in ("creator", "contributor", "publisher") and _DEFINITION.match(value) else term


def _as_text(value: str) -> str:
    """A program may put a field's HTML into a tag, escaped a second time."""
    return _ENTITY.sub(lambda entity: unescape(entity[0]), _TAG.sub(" ", value))


def _values(stated: StatedField, is_row: bool) -> Iterator[StatedField]:
    label, term, value = stated.label, stated.term, one_line(stated.value if is_row else _as_text(stated.value))
    # A comma belongs to a subject heading ("man, old") but parts keywords.
    by_comma = term == "subject" and ";" not in value and label_key(label).endswith(("keywords", "tags"))
    parts = value.split("," if by_comma else ";") if term in _LISTED and not stated.uri else [value]
    for part in map(str.strip, parts):
        is_profile = term in ("creator", "contributor") and web_address(part)
        if not (_NOTHING.fullmatch(part) or is_profile or (not is_row and _UNKNOWN.fullmatch(part))):
            yield replace(stated, value=part)


def _citation(tags: Sequence[Meta]) -> str:
    """Journal, volume, issue and pages, which neither schema.org nor Dublin Core can put on the article itself."""
    said = {meta.name.lower(): one_line(meta.value) for meta in tags}
    journal, volume, issue, first, last = (
        said.get(f"citation_{name}", "") for name in ("journal_title", "volume", "issue", "firstpage", "lastpage")
    )
    pages = "–".join(filter(None, (first, last)))
    numbers = [f"{label} {value}" for label, value in (("vol.", volume), ("no.", issue), ("p.", pages)) if value]
    return ", ".join([journal, *numbers]) if journal and numbers else ""


def group_of(term: str) -> str:
    return "date" if term in DATE_TERMS else term


def stated_fields(
    rows: Iterable[StatedField], tags: Sequence[Meta], labels: Mapping[str, str] | None = None
) -> list[StatedField]:
    """The rows in their order, then what the tags add. `labels` overrules the table, by `label_key`."""
    found: list[tuple[str, StatedField]] = []
    chosen = labels or {}
    for row in rows:
        term = chosen[name] if (name := label_key(row.label)) in chosen else _row_term(row)
        found += [("row", one) for one in _values(replace(row, term=term), True)]
    for meta in tags:
        vocabulary, term, value = meaning(meta)
        if term := chosen.get(label_key(meta.name), term):
            found += [(vocabulary, one) for one in _values(StatedField(meta.name, term, value), False)]
    if citation := _citation(tags):
        found.append(("citation", StatedField("citation", "bibliographicCitation", citation)))
    return _most_trusted(found, chosen)


def _rank(vocabulary: str, term: str) -> int:
    # Journal software puts the issue's date in Dublin Core, and the article's own in the citation.
    return -1 if vocabulary == "citation" and term in DATE_TERMS else _TRUST.index(vocabulary)


def _most_trusted(found: list[tuple[str, StatedField]], chosen: Mapping[str, str]) -> list[StatedField]:
    best: dict[str, int] = {}
    for vocabulary, stated in found:
        group = group_of(stated.term)
        best[group] = min(_rank(vocabulary, stated.term), best.get(group, len(_TRUST)))
    trusted = {
        (group_of(stated.term), letters(stated.value))
        for vocabulary, stated in found
        if _rank(vocabulary, stated.term) == best[group_of(stated.term)]
    }
    kept: dict[tuple[str, str], StatedField] = {}
    for vocabulary, stated in found:
        group, value = group_of(stated.term), letters(stated.value)
        adds = vocabulary == "row" and (group not in _ONE_SOURCE or label_key(stated.label) in chosen)
        is_gathered = group == "identifier" or (group == "subject" and best[group] != _TRUST.index("row"))
        if adds or is_gathered or (group, value) in trusted:
            kept.setdefault((group or stated.label, value), stated)
    return list(kept.values())


def fields_of_metadata(metadata: Sequence[Meta]) -> list[StatedField]:
    """For a record that has not been compared with the rest of its site."""
    rows = [StatedField(meta.name, "", meta.value) for meta in metadata if meta.source == "row"]
    return stated_fields(rows, [meta for meta in metadata if meta.source != "row"])


def filled(fields: Sequence[StatedField], more: Iterable[StatedField]) -> list[StatedField]:
    """The fields, and whatever another source says under a term or label that they lack."""
    present = {group_of(stated.term) or label_key(stated.label) for stated in fields}
    values = {letters(stated.value) for stated in fields}
    new = (stated for stated in more if (group_of(stated.term) or label_key(stated.label)) not in present)
    return [*fields, *(stated for stated in new if stated.term or letters(stated.value) not in values)]
