"""A manifest's table of contents."""

from collections.abc import Iterator
from itertools import takewhile

from dewdrop.extract.iiif.resources import MAX_NESTING, Resource

Section = tuple[str, ...]

# Such a range is another order of the pages, or is hidden from readers.
_NO_CHAPTER = frozenset({"sequence", "no-nav"})


class TableOfContents:
    def __init__(self, manifest: Resource) -> None:
        listed = manifest.parts("structures")
        # Version 2 lists every range at the top, and nests them by their addresses.
        self._by_id = {one.id: one for one in listed if one.id}
        self._within: dict[str, list[Resource]] = {}
        for one in listed:
            for parent in one.parts("within"):
                self._within.setdefault(parent.id, []).append(one)
        inner = {child.id for one in listed for child in self._children(one) if child.id != one.id}
        tops = [one for one in listed if not one.id or one.id not in inner]
        self.ranges: list[Resource] = []
        self.headings: list[str] = []
        self.sections: dict[str, Section] = {}
        """By canvas. One that spans several chapters has only what holds them all."""
        self._seen: set[str] = set()
        self._spanning: set[str] = set()
        for top in tops:
            # A single range above all the others stands for the table itself.
            is_table = len(tops) == 1 and any(map(self._is_range, self._children(top)))
            self._walk(top, (), MAX_NESTING, is_table or "top" in top.words("viewingHint"))

    def _children(self, one: Resource) -> Iterator[Resource]:
        yield from one.parts("items", "members", "canvases", "ranges")
        yield from self._within.get(one.id, ())

    def _is_range(self, one: Resource) -> bool:
        return one.type == "Range" or one.id in self._by_id

    def _walk(self, one: Resource, above: Section, levels_left: int, is_table: bool = False) -> None:
        if one.id in self._seen or not levels_left:
            return
        self._seen.update([one.id] if one.id else [])
        self.ranges.append(one)
        if _NO_CHAPTER.intersection(one.words("behavior")):
            return
        section = (*above, one.label) if one.label and not is_table else above
        self.headings += section[len(above) :]
        for child in self._children(one):
            if self._is_range(child):
                self._walk(self._by_id.get(child.id, child), section, levels_left - 1)
            else:
                self._place(next(iter(child.parts("source")), child).id, section)

    def _place(self, canvas: str, section: Section) -> None:
        known = self.sections.setdefault(canvas, section)
        if section[: len(known)] == known and canvas not in self._spanning:
            self.sections[canvas] = section
        elif known[: len(section)] != section:
            self._spanning.add(canvas)
            shared = takewhile(lambda pair: pair[0] == pair[1], zip(known, section, strict=False))
            self.sections[canvas] = tuple(heading for heading, _ in shared)
