"""The site's search index: script files that search.js loads as it needs them, which works even with no server."""

import json
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import regex
from msgspec import to_builtins

from dewdrop.analysis.languages import UNSPACED

SHARDS, CARDS_A_FILE = 512, 100
HELD = 150_000  # Entries in memory before they are put aside on disk.
MAX_WORD = 40
# search.js must cut and fold words in the same way. It is given `folds()`.
_WORD = regex.compile(rf"[{UNSPACED}]|[[\p{{L}}\p{{N}}]--[{UNSPACED}]]+", regex.V1)
_MARKS = regex.compile(r"\p{M}+")
_STROKED = regex.compile(r"LATIN SMALL LETTER (?:DOTLESS |BARRED )?([A-Z])(?: WITH .*| BAR)?")
_LATIN = range(0x80, 0x2B0)
_ALIKE = {"ß": "ss", "æ": "ae", "œ": "oe", "þ": "th", "ð": "d", "ŋ": "n", "ə": "e", "ς": "σ"}
_ALIKE |= dict(zip("ىیةکٱךםןףץ", "ييهكاכמנפצ", strict=True)) | dict.fromkeys("ـʻʼʾʿ\u00ad\u200c\u200d", "")
_ALIKE |= {chr(zero + digit): str(digit) for zero in (0x660, 0x6F0) for digit in range(10)}
_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa", "đ": "dj"})
"""As people type these where the keyboard lacks them."""


@cache
def folds() -> dict[str, str]:
    """What readers take each letter for that Unicode does not take apart, such as ł and ß."""
    whole = (letter for letter in map(chr, _LATIN) if not unicodedata.decomposition(letter))
    return {one: m[1].lower() for one in whole if (m := _STROKED.fullmatch(unicodedata.name(one, "")))} | _ALIKE


@cache
def _table() -> dict[int, str]:
    return str.maketrans(folds())


def words_of(text: str) -> set[str]:
    plain = text.lower()
    if not plain.isascii():
        spelt = unicodedata.normalize("NFC", plain).translate(_SPELT_OUT)
        both = text if spelt == plain else f"{text} {spelt}"
        plain = _MARKS.sub("", unicodedata.normalize("NFKD", both).lower()).translate(_table())
    return {word[:MAX_WORD] for word in _WORD.findall(plain)}


def shard_of(word: str) -> int:
    """By its first two letters, so that the words that begin alike are together."""
    return (ord(word[0]) * 31 + (ord(word[1]) if word[1:] else 0)) % SHARDS


class SearchIndex:
    def __init__(self, folder: Path) -> None:
        self._folder, self._count, self._held = folder, 0, 0
        self._waiting: dict[str, list[int]] = defaultdict(list)
        self._cards: list[object] = []
        folder.mkdir()

    def add(self, card: object, title: str, other_words: Iterable[str]) -> None:
        in_title = words_of(title)
        words = in_title.union(other_words)
        for word in words:
            # The last bit says whether the word is in the title.
            self._waiting[word].append(2 * self._count + (word in in_title))
        self._cards.append(card)
        self._count, self._held = self._count + 1, self._held + len(words)
        if len(self._cards) == CARDS_A_FILE:
            self._write_cards()
        if self._held > HELD:
            self._put_aside()

    def _script(self, name: str, data: object) -> None:
        written = json.dumps(data, default=to_builtins, separators=(",", ":"))
        (self._folder / f"{name}.js").write_bytes(f'found("{name}",{written})'.encode())

    def _write_cards(self) -> None:
        if self._cards:
            self._script(f"c{(self._count - 1) // CARDS_A_FILE}", self._cards)
            self._cards = []

    def _put_aside(self) -> None:
        shards: dict[int, dict[str, list[int]]] = defaultdict(dict)
        for word, entries in self._waiting.items():
            shards[shard_of(word)][word] = entries
        for shard, words in shards.items():
            with (self._folder / f"{shard}.part").open("a", encoding="ascii") as file:
                file.write(json.dumps(words) + "\n")
        self._waiting, self._held = defaultdict(list), 0

    def finish(self) -> None:
        self._write_cards()
        self._put_aside()
        for shard in range(SHARDS):
            words: dict[str, list[int]] = defaultdict(list)
            if (part := self._folder / f"{shard}.part").exists():
                with part.open(encoding="ascii") as file:
                    for word, entries in (pair for line in file for pair in json.loads(line).items()):
                        words[word] += entries
                part.unlink()
            self._script(f"w{shard}", sorted(words.items()))
