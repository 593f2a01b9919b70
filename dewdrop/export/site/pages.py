"""Writes a page of the site inside its frame."""

from pathlib import Path

from dewdrop.export.site.words import Words
from dewdrop.export.writer import render


class PageWriter:
    def __init__(self, folder: Path, name: str, home: str, words: Words) -> None:
        self._folder, self._name, self.home, self.words = folder, name, home, words

    def canonical(self, path: str) -> str:
        return self.home + path.removesuffix("index.html") if self.home else ""

    def write(self, template: str, path: str, **values: object) -> None:
        (target := self._folder / path).parent.mkdir(parents=True, exist_ok=True)
        frame = {"top": "../" * path.count("/"), "name": self._name, "canonical": self.canonical(path), "_": self.words}
        target.write_bytes(render(f"site/{template}", **frame, **values))
