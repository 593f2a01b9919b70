"""A plan as a TOML file."""

import re
import tomllib
from collections.abc import Iterator
from typing import Any

import msgspec
from lxml import etree

from dewdrop.errors import UsageError
from dewdrop.metadata.label_map import term_named
from dewdrop.metadata.labels import label_key
from dewdrop.metadata.rights import CREDIT, standard_rights
from dewdrop.plan.media import BLANK
from dewdrop.plan.model import MEDIA_KINDS, Plan, Slot, Template
from dewdrop.plan.tree import compiled

MAX_CHARACTERS = 5_000_000  # The plan of a site with a hundred templates has a twentieth of this.
_HEADING = "A Dewdrop plan. Edit it, and give it back with --plan FILE. The manual's plans.md explains each key."
_FIRST = ("name", "kind", "origin", "label", "term")
_TABLES = ("control", "media", "field")
_HEADER = re.compile(r"\s*\[\[?\s*([\w.]+)\s*\]")
_LONG_LIST = 100  # Characters. A longer list is written with one value on each line.


def _table(values: dict[str, Any]) -> Any:
    import tomlkit

    table = tomlkit.table()
    # TOML needs a table's own values before the tables within it.
    for key in sorted(values, key=lambda key: _FIRST.index(key) if key in _FIRST else len(_FIRST) + (key in _TABLES)):
        value = values[key]
        if isinstance(value, dict):
            table[key] = tomlkit.inline_table()
            table[key].update(value)
        elif key in _TABLES:
            table[key] = tomlkit.aot()
            for one in value:
                table[key].append(_table({"label": "", "term": "", **one} if key == "field" else one))
        else:
            table[key] = value
            if isinstance(value, list) and len(str(value)) > _LONG_LIST:
                table[key].multiline(True)
    return table.add(tomlkit.nl()) if values.keys().isdisjoint(_TABLES) else table


def to_toml(plan: Plan) -> str:
    import tomlkit

    document = tomlkit.document().add(tomlkit.comment(_HEADING)).add(tomlkit.nl())
    values = msgspec.to_builtins(plan)
    document.update({key: value for key, value in values.items() if key != "template"})
    templates = tomlkit.aot()
    for template, written in zip(plan.templates, values.get("template", ()), strict=True):
        templates.append(_table({**written, "origin": template.origin.value}))
    if templates:
        document["template"] = templates
    return re.sub(r"\n{3,}", "\n\n", tomlkit.dumps(document)).rstrip() + "\n"


def _line_of(text: str, path: list[str]) -> int:
    """Where the value at a path such as template, 2, field, 0, select is written, or else its table."""
    place: list[str] = []
    counts: dict[str, int] = {}
    best = (0, 1)
    for number, line in enumerate(text.split("\n"), 1):
        if header := _HEADER.match(line):
            *outer, name = header[1].split(".")
            counts = {"template": counts.get("template", -1)} if name == "template" else counts
            counts[name] = counts.get(name, -1) + 1
            place = [part for one in (*outer, name) for part in (one, str(counts.get(one, 0)))]
            here = place = place if "[[" in line else place[:-1]
        else:
            here = [*place, line.partition("=")[0].strip(" \t\"'")]
        if here == path[: len(here)] and len(here) > best[0]:
            best = (len(here), number)
    return best[1]


def _slot_faults(slot: Slot, path: list[str]) -> Iterator[tuple[list[str], str]]:
    if not (slot.select or slot.label):
        yield path, "a field needs a `select`"
    yield from _xpath_faults(slot.select, [*path, "select"])
    yield from _xpath_faults(slot.labels, [*path, "labels"])
    yield from _pattern_faults(slot.match, [*path, "match"])
    try:
        slot.term = term_named(slot.term, "")
    except UsageError as error:
        yield [*path, "term"], str(error).lstrip(": ").rstrip(".")


def _xpath_faults(xpath: str, path: list[str]) -> Iterator[tuple[list[str], str]]:
    try:
        if xpath:
            compiled(xpath)(etree.HTML("<dl><dt>a</dt><dd>b</dd></dl>"), **({"label": ""} if "$label" in xpath else {}))
    except (etree.XPathError, ValueError) as error:
        yield path, f"{xpath!r} is not XPath that Dewdrop can use ({error})"


def _pattern_faults(pattern: str, path: list[str]) -> Iterator[tuple[list[str], str]]:
    try:
        re.compile(pattern)
    except (re.error, RecursionError, OverflowError) as error:
        yield path, f"{pattern!r} is not a regular expression ({error})"


def _template_faults(template: Template, path: list[str]) -> Iterator[tuple[list[str], str]]:
    selects = {
        "links": template.links,
        "pictures": template.pictures,
        "trail": template.trail,
        "entries": template.entries and template.entries.select,
    }
    for key, xpath in selects.items():
        yield from _xpath_faults(xpath or "", [*path, key])
    for at, control in enumerate(template.controls):
        yield from _xpath_faults(control.select, [*path, "control", str(at), "select"])
    for at, media in enumerate(template.media):
        if media.kind not in MEDIA_KINDS:
            yield [*path, "media", str(at), "kind"], f"the kind of media must be one of {', '.join(MEDIA_KINDS)}"
        if any(name != "page" and not 0 < int(name) <= len(media.values) for name, _ in BLANK.findall(media.address)):
            yield (
                [*path, "media", str(at), "address"],
                "the address has a number in braces for which `values` has no place",
            )
    if template.total:
        yield from _slot_faults(template.total, [*path, "total"])
    for at, slot in enumerate(template.fields):
        yield from _slot_faults(slot, [*path, "field", str(at)])


def _faults(plan: Plan) -> Iterator[tuple[list[str], str]]:
    yield from _pattern_faults(plan.item_pattern, ["item_pattern"])
    if plan.size < 0:
        yield ["size"], "the size of a collection cannot be less than 0"
    for label, term in plan.labels.items():
        yield from ((["labels", label], fault) for _, fault in _slot_faults(Slot(label="-", term=term), []))
    for wording, meant in plan.rights.items():
        if meant and meant.lower() != CREDIT and not standard_rights(meant):
            yield ["rights", wording], f"{meant!r} is no Creative Commons licence or rightsstatements.org statement"
    names = [template.name for template in plan.templates]
    for at, template in enumerate(plan.templates):
        if template.name in names[:at]:
            yield ["template", str(at), "name"], f"another template is called {template.name!r} too"
        yield from _template_faults(template, ["template", str(at)])


def _in_lower_case(plan: dict[str, Any]) -> dict[str, Any]:
    """Each template's kind and origin, however they were typed."""
    templates = plan.get("template")
    for template in templates if isinstance(templates, list) else ():
        for key in ("kind", "origin") if isinstance(template, dict) else ():
            if isinstance(template.get(key), str):
                template[key] = template[key].strip().lower()
    return plan


def from_toml(text: str, name: str) -> Plan:
    """Raises UsageError, naming the line."""
    if len(text) > MAX_CHARACTERS:
        raise UsageError(f"{name} is too large to be a plan: the limit is {MAX_CHARACTERS:,} characters.")
    try:
        plan = msgspec.convert(_in_lower_case(tomllib.loads(text)), Plan)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"{name} is not valid TOML: {error}.") from None
    except msgspec.ValidationError as error:
        fault, _, where = str(error).partition(" - at ")
        path = re.findall(r"\w+", where) + re.findall(r"unknown field `(.*)`", fault)
        fault = fault.replace("Object contains unknown field", "a plan has no key").replace(
            "Object missing required field", "this table needs"
        )
        fault = fault.replace("Invalid enum value", "Dewdrop does not know the value")
        raise UsageError(f"{name}, line {_line_of(text, path)}: {fault}.") from None
    for path, fault in _faults(plan):
        raise UsageError(f"{name}, line {_line_of(text, path)}: {fault}.")
    plan.labels = {label_key(label): term_named(term, name) for label, term in plan.labels.items()}
    plan.rights = {wording: standard_rights(meant) or meant.lower() for wording, meant in plan.rights.items()}
    return plan
