"""The JSON of IIIF, whose versions spell the same things differently."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from dewdrop import urls
from dewdrop.extract.strings import tidy

_SIGNATURE = "iiif.io/api/presentation"
MAX_NESTING = 30  # Of ranges, choices and collections. Archives seldom have ten levels.


@dataclass(frozen=True, eq=False)
class Resource:
    data: dict[str, Any]
    base: str

    @classmethod
    def parse(cls, url: str, text: str) -> "Resource | None":
        """None if the text is not IIIF."""
        if _SIGNATURE not in text.replace("\\/", "/"):
            return None
        try:
            data = json.loads(text, strict=False)
        except (ValueError, RecursionError):
            return None
        return cls(data, url) if isinstance(data, dict) else None

    @property
    def type(self) -> str:
        return self.word("type", "@type").rpartition(":")[2]

    @property
    def id(self) -> str:
        """As written, without the fragment that names a region or a time."""
        return self.word("id", "@id").partition("#")[0]

    @property
    def url(self) -> str:
        return (self.id and urls.resolve(self.base, self.id)) or ""

    @property
    def width(self) -> int:
        width = self.data.get("width")
        return width if isinstance(width, int) else 0

    @property
    def label(self) -> str:
        return "; ".join(next(iter(self.texts("label").values()), []))

    def word(self, *names: str) -> str:
        return next(iter(self.words(*names)), "")

    def words(self, *names: str) -> list[str]:
        return [value for value in self._values(names) if isinstance(value, str)]

    def parts(self, *names: str) -> list["Resource"]:
        """A property may hold one resource or several, and a resource may be only its address."""
        values = (value for value in self._values(names) if isinstance(value, str | dict))
        return [Resource({"id": value} if isinstance(value, str) else value, self.base) for value in values]

    def texts(self, *names: str) -> dict[str, list[str]]:
        """By language, which is empty where none is given."""
        found: dict[str, list[str]] = {}
        for language, written in (pair for value in self._values(names) for pair in _by_language(value)):
            # Only a value that begins and ends with a tag is HTML.
            is_html = written.startswith("<") and written.endswith(">")
            if text := tidy(LexborHTMLParser(written).text(separator=" ") if is_html else written):
                found.setdefault("" if language in ("none", "@none") else language, []).append(text)
        return found

    def _values(self, names: tuple[str, ...]) -> Iterator[Any]:
        return (each for name in names for each in _listed(self.data.get(name)))


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _by_language(value: Any) -> Iterator[tuple[str, str]]:
    if not isinstance(value, dict):
        value = {"": value}
    elif "@value" in value:
        value = {str(value.get("@language") or ""): value["@value"]}
    for language, texts in value.items():
        yield from ((language, str(text).strip()) for text in _listed(texts) if isinstance(text, str | int | float))
