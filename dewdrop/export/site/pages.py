"""Writes a page of the site inside its frame."""

from collections.abc import Callable
from pathlib import Path

from dewdrop.export.site.words import Words
from dewdrop.export.writer import render


class PageWriter:
    def __init__(self, path_of: Callable[[str], Path], name: str, home: str, words: Words) -> None:
        self._path_of, self.name, self.home, self.words = path_of, name, home, words

    def canonical(self, path: str) -> str:
        return self.home + path.removesuffix("index.html") if self.home else ""

    def write(self, template: str, path: str, **values: object) -> None:
        frame = {"top": "../" * path.count("/"), "name": self.name, "canonical": self.canonical(path), "_": self.words}
        self._path_of(path).write_bytes(render(f"site/{template}", **frame, **values))
