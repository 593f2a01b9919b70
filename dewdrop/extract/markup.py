"""Writes a document as HTML again, for a page whose own markup was not kept."""

import re
from collections import defaultdict
from html import escape

from dewdrop.extract.strings import shared_start
from dewdrop.model import Block, Document, Link

_STEP = re.compile(r"([\w-]+)(?:#([\w-]*))?(?:\.([\w-]*))?")


def _opening(step: str) -> str:
    found = _STEP.match(step)
    tag, *names = found.groups("") if found else ("div", "", "")
    return (
        f"<{tag}" + "".join(f' {key}="{name}"' for key, name in zip(("id", "class"), names, strict=True) if name) + ">"
    )


def _text(block: Block, links: list[Link]) -> str:
    text = escape(block.text[block.lead :])
    for link in links:
        anchor = f'<a href="{escape(link.url)}">{escape(link.text)}</a>'
        text = text.replace(escape(link.text), anchor, 1) if link.text else text
    return f"<b>{escape(block.text[: block.lead])}</b>{text}" if block.lead else text


def as_markup(document: Document) -> str:
    links: dict[int, list[Link]] = defaultdict(list)
    for link in document.links:
        links[link.block] += [link] if link.tag == "a" else []
    parts = [(block.place or block.tag, block.row, _text(block, links[at])) for at, block in enumerate(document.blocks)]
    parts += [
        (f"{media.place}/div".lstrip("/"), 0, f'<img src="{escape(media.url)}">')
        for media in document.media
        if media.tag == "img"
    ]
    written, opened, last_row = [f"<title>{escape(document.title)}</title>"], list[str](), 0
    for place, row, content in parts:
        steps = place.split("/")
        shared = shared_start([opened, steps[:-1]])
        rows = [at for at, step in enumerate(steps) if step.partition(".")[0] == "tr"]
        shared = min(shared, rows[-1]) if rows and row != last_row else shared
        written += [f"</{re.split('[#.]', step)[0]}>" for step in reversed(opened[shared:])]
        written += [*map(_opening, steps[shared:]), content]
        opened, last_row = steps, row
    return "".join(written)
