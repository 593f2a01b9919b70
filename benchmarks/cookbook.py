"""Scores the reading of the IIIF Cookbook's manifests: python benchmarks/cookbook.py COOKBOOK/recipe

What each should give is found apart from the reader, by a walk over all of its JSON.
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dewdrop.analysis.items.described import described_files
from dewdrop.extract.reader import read
from dewdrop.model import Page

NOT_THE_WORK = {"thumbnail", "logo", "provider", "target", "start", "partOf", "homepage", "navPlace", "stylesheet"}


def nodes(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
        value = [inner for name, inner in value.items() if name not in NOT_THE_WORK]
    for inner in value if isinstance(value, list) else ():
        yield from nodes(inner)


def words(value: Any) -> list[str]:
    if isinstance(value, str):
        return re.findall(r"\w+", re.sub(r"<[^>]*>|&\w+;", " ", value))
    return [word for inner in (value.values() if isinstance(value, dict) else value or ()) for word in words(inner)]


def faults(manifest: dict[str, Any], text: str) -> Iterator[str]:
    document = read(Page("https://example.org/manifest.json", text.encode(), "application/json"))
    files = [file for file in described_files(document) if file.role != "thumbnail"]
    pictures = []
    for node in nodes(manifest):
        kind, address = node.get("type") or node.get("@type"), node.get("id") or node.get("@id") or ""
        is_file = kind in ("Image", "dctypes:Image", "Sound", "Video", "Text", "Dataset")
        if is_file and address and node.get("format") != "text/html":
            stem = re.sub(r"#.*|/[^/]+/[^/]+/\d+/default\.\w+$", "", address)
            found = [at for at, file in enumerate(files) if file.url == stem or file.url.startswith(stem + "/")]
            yield from [] if found else [f"no file {address}"]
            pictures += found[:1] if kind.endswith("Image") else []
        said = [node.get("value")] if kind == "TextualBody" else [pair["value"] for pair in node.get("metadata", ())]
        yield from (f"no word {word}" for word in words(said) if word not in document.text)
    said = [manifest.get(name) for name in ("label", "summary", "rights")]
    said.append(manifest.get("requiredStatement", {}).get("value"))
    yield from (f"no word {word}" for word in words(said) if word not in document.text)
    if (order := list(dict.fromkeys(pictures))) != sorted(order):
        yield "pictures out of order"


def main(folder: Path) -> None:
    recipes: dict[str, list[str]] = {}
    for path in sorted(folder.glob("[0-9]*-*/*.json")):
        text = re.sub(r"\{\{ id\.\w+ \}\}", "https://example.org/recipe", path.read_text(encoding="utf-8"))
        data = json.loads(text)
        if (data.get("type") or data.get("@type")) in ("Manifest", "sc:Manifest"):
            recipes.setdefault(path.parent.name, []).extend(faults(data, text))
    for name, found in recipes.items():
        if found:
            print(name, "; ".join(found[:3]))
    print(f"{sum(not found for found in recipes.values())} of {len(recipes)} recipes are read whole.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
