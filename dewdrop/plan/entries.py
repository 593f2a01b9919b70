"""Cuts a page's entries out, so that each can be read as a page of its own."""

from copy import deepcopy
from typing import NamedTuple

from lxml import etree

from dewdrop.plan.model import Entries
from dewdrop.plan.tree import Element, elements, has_words, text_of

TEXT = "#text"
_WRAPPERS = {"tr": ("table",), "td": ("table", "tr"), "th": ("table", "tr"), "tbody": ("table",), "dt": ("dl",)}
"""A parser drops or moves these elements unless they stand in their usual parents."""


class Entry(NamedTuple):
    markup: str
    anchor: str
    """The id by which a link can lead to it within its page, if it has one."""


def groups_of(root: Element, rule: Entries) -> list[list[Element]]:
    """The elements of each entry."""
    starts = elements(root, rule.select)
    known, groups = set(starts), []
    for start in starts:
        group = [start]
        for sibling in start.itersiblings() if rule.siblings else ():
            if sibling in known or sibling.tag not in rule.siblings:
                break
            group.append(sibling)
        groups.append(group)
    if len(groups) > 2:
        # Nothing marks the end of the last, so it is no longer than any other.
        del groups[-1][max(map(len, groups[:-1])) :]
    return groups


def cells_of(row: Element) -> list[Element]:
    return [cell for cell in row if cell.tag in ("td", "th")]


def head_row(row: Element) -> Element | None:
    """The row that names the columns of a row's table, if the markup sets one apart."""
    table = next(row.iterancestors("table"), None)
    first = None if table is None else next((one for one in table.iter("tr") if len(cells_of(one)) > 1), None)
    if first is None:
        return None
    cells = [cell for cell in cells_of(first) if has_words(text_of(cell))]
    below = first.getnext()
    is_marked = first.getparent().tag == "thead" or (
        all(map(_stands_out, cells)) and not (below is not None and all(map(_stands_out, cells_of(below))))
    )
    return first if len(cells) > 1 and is_marked else None


def _stands_out(cell: Element) -> bool:
    return cell.tag == "th" or any(text_of(bold) == text_of(cell) for bold in cell.iter("b", "strong"))


def _as_labelled_rows(row: Element, head: Element) -> Element:
    table = etree.Element("table")
    for label, cell in zip(cells_of(head), cells_of(row), strict=True):
        pair = etree.SubElement(table, "tr")
        etree.SubElement(pair, "th").text = text_of(label).rstrip(" ▲▼↑↓")
        pair.append(value := deepcopy(cell))
        value.tag = "td"
    return table


def entry_of(group: list[Element], keeps_text: bool, head: Element | None = None) -> Entry:
    first = group[0]
    body = holder = etree.Element("body")
    if head is not None and len(cells_of(head)) == len(cells_of(first)):
        body.append(_as_labelled_rows(first, head))
        copied = group[1:]
    else:
        copied = group
    for tag in _WRAPPERS.get(first.tag, ()) if copied else ():
        holder = etree.SubElement(holder, tag)
    for element in copied:
        holder.append(copy := deepcopy(element))
        copy.tail = copy.tail if keeps_text else " "
    named = (element.get("id") or element.get("name") for element in (first, *first.iter("a")))
    return Entry(etree.tostring(body, method="html", encoding="unicode"), next(filter(None, named), ""))


def entries_of(root: Element, rule: Entries) -> list[Entry]:
    heads: dict[Element, Element | None] = {}
    found = []
    for group in groups_of(root, rule):
        first = group[0]
        if first.tag == "tr" and first.getparent() not in heads:
            heads[first.getparent()] = head_row(first)
        head = heads.get(first.getparent()) if first.tag == "tr" else None
        has_text = any(has_words(text_of(one)) or (TEXT in rule.siblings and has_words(one.tail)) for one in group)
        if has_text and first is not head:
            found.append(entry_of(group, TEXT in rule.siblings, head))
    return found
