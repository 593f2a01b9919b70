"""Public corpora of labelled names, as pages. CORPORA names a folder that has these files anywhere within it.

| WikiGold (Balasuriya et al., 2009) | Wikipedia | data/ner/wikigold.conll, in DEWDROP_SHARED |
| WNUT-17 (Derczynski et al., 2017) | comments, forums | emerging.dev.conll, emerging.test.annotated |
| GUM (Zeldes, 2017) | guides, letters, essays, interviews | en_gum-ud-{dev,test}.conllu |
| Worldwide (Shan et al., 2023) | news sites | processed_annotated/, of stanfordnlp/en-worldwide-newswire |
| HIPE-2020 (Ehrmann et al., 2020) | old newspapers, by OCR | HIPE-2022-v2.1-hipe2020-{dev,test}-{en,de,fr}.tsv |
| PUD, of Universal NER (Mayhew et al., 2024) | news, Wikipedia | {en,de,sv}_pud-ud-test.iob2 |
| Bosque, of the same | news | pt_bosque-ud-{dev,test}.iob2 |

GUM labels whole phrases, so its names are taken to be their proper nouns. Titles such as "Mr" are no part of a name.
"""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from dewdrop.analysis.name_words import TITLES

Names = set[tuple[str, str]]
Page = tuple[list[str], Names]
Sentence = list[tuple[str, str]]
"""Each word, with a tag such as B-PER."""

KINDS = ("PER", "LOC", "ORG")
_KINDS = {
    **dict.fromkeys(("per", "pers", "person"), "PER"),
    **dict.fromkeys(("loc", "location", "facility", "place"), "LOC"),
    **dict.fromkeys(("org", "organization", "corporation", "group"), "ORG"),
}
_TITLES = TITLES | {"m", "mm", "messrs", "hr", "herrn"}
POSTS_A_PAGE = 20
NEWS_SAMPLE = 12  # One article in this many.


class Corpus(NamedTuple):
    name: str
    language: str
    is_tuning: bool
    pages: list[Page]

    @property
    def is_ocr(self) -> bool:
        return self.name == "HIPE"


def normal(name: str) -> str:
    return " ".join(re.findall(r"\w+", re.sub(r"^the |['’]s?$", "", name.strip().lower())))


def _written(tokens: Iterable[str]) -> str:
    text = re.sub(r'" (.*?) "', r'"\1"', " ".join(tokens))
    text = re.sub(r"(?<=\w) ?(['’]) (?=(?:s|t|m|d|re|ve|ll)\b)", r"\1", text)
    return re.sub(r"(?<=[(\[$“\0]) | (?=[,.;:!?%)\]”]|['’]s\b|n['’]t\b|' )", "", text).replace("\0", "")


def _names(sentence: Sentence) -> Iterator[tuple[str, str]]:
    spans: list[tuple[str, list[str]]] = []
    for (word, tag), (_, before) in zip(sentence, [("", "O"), *sentence], strict=False):
        if tag.startswith("B") or tag[2:] != before[2:] or not spans:
            spans.append((tag[2:].lower(), []))
        spans[-1][1].append(word)
    for label, words in spans:
        name, kind = normal(_written(words)).split(), _KINDS.get(label)
        while kind == "PER" and name[1:] and name[0] in _TITLES:
            del name[0]
        if kind and name:
            yield " ".join(name), kind


def _page(sentences: list[Sentence], is_prose: bool = True) -> Page:
    texts = [_written(word for word, _ in sentence) for sentence in sentences if sentence]
    return texts if not is_prose else [" ".join(texts)], {name for one in sentences for name in _names(one)}


def _rows(text: str) -> list[list[list[str]]]:
    """The columns of each word of each sentence."""
    blocks = (re.findall(r"^(?!# ).*\S.*", block, re.M) for block in re.split(r"\n\s*\n", text))
    return [[line.split("\t" if "\t" in line else " ") for line in lines] for lines in blocks if lines]


def _columns(text: str, word: int = 0, tag: int = 1) -> list[Sentence]:
    return [[(row[word], row[tag]) for row in rows if row[tag:]] for rows in _rows(text)]


def _find(pattern: str) -> list[Path]:
    return sorted(Path(os.environ["CORPORA"]).rglob(pattern))


def _documents(file: str, mark: str) -> list[str]:
    return re.split(f"{mark}.*", _find(file)[0].read_text(encoding="utf-8"))[1:]


def _wnut(file: str) -> list[Page]:
    posts = _columns(_find(file)[0].read_text(encoding="utf-8"))
    return [_page(posts[at : at + POSTS_A_PAGE], False) for at in range(0, len(posts), POSTS_A_PAGE)]


def _news(file: Path) -> Page:
    texts, names = _page(_columns(file.read_text(encoding="utf-8"))[1:], False)
    return [text.replace(" - ", "-") for text in texts], names


def _universal(file: str) -> list[Page]:
    return [_page(_columns(one, 1, 2)) for one in _documents(f"{file}.iob2", "# newdoc")]


def _hipe(part: str, language: str) -> list[Page]:
    documents = _documents(f"*hipe2020-{part}-{language}.tsv", "# hipe2022:document_id")
    pages = []
    for rows in ([row for sentence in _rows(one) for row in sentence] for one in documents):
        # A person's label takes in their titles and offices, and a word that a line's end broke is in three parts.
        words = [
            ("\0" if row[0] == "¬" else row[0] + "\0" * ("NoSpaceAfter" in row[-1]), row[1] if is_name else "O")
            for row in rows
            for is_name in ["pers" not in row[1] or not re.search("title|function|demonym|qualifier", row[4])]
        ]
        pages.append(_page([words]))
    return pages


def _gum_sentence(rows: list[list[str]]) -> Sentence:
    rows = [row for row in rows if row[0].isdigit()]
    within: list[tuple[str, str]] = []
    phrases = []
    for row in rows:
        marks = "".join(re.findall(r"Entity=([^|]*)", row[9]))
        within += re.findall(r"\((\d+)-(\w+)", marks)
        phrases.append(list(within))
        del within[len(within) - marks.count(")") :]
    proper = [row[4].startswith("NNP") for row in rows]
    for at in range(1, len(rows) - 1):
        is_in_body = phrases[at] and phrases[at][-1][1] == "organization"
        if proper[at - 1] and proper[at + 1] and (rows[at][1] == "-" or (is_in_body and rows[at][1] in "of for &")):
            proper[at] = True
    tags = []
    for is_name, run in groupby(range(len(rows)), proper.__getitem__):
        places = list(run)
        around = [phrase for phrase in phrases[places[0]] if is_name and phrase in phrases[places[-1]]]
        tags += [f"I-{around[-1][1]}" if around else "O"] * len(places)
    return [(row[1] + "\0" * ("SpaceAfter=No" in row[9]), tag) for row, tag in zip(rows, tags, strict=True)]


def _gum(part: str) -> list[Page]:
    documents = _documents(f"en_gum-ud-{part}.conllu", "# newdoc id")
    return [_page([_gum_sentence(rows) for rows in _rows(one)], False) for one in documents]


def corpora() -> Iterator[Corpus]:
    text = Path(os.environ["DEWDROP_SHARED"], "data/ner/wikigold.conll").read_text(encoding="utf-8")
    articles = [_page(_columns(one)) for one in text.split("-DOCSTART- O") if one.strip()]
    news = [_news(file) for file in _find("*.txt.tsv")[::NEWS_SAMPLE]]
    for half, part in enumerate(("dev", "test")):
        is_tuning = part == "dev"
        yield Corpus("WikiGold", "en", is_tuning, articles[half::2])
        yield Corpus("Worldwide", "en", is_tuning, news[half::2])
        yield Corpus("GUM", "en", is_tuning, _gum(part))
        yield Corpus("WNUT-17", "en", is_tuning, _wnut(f"emerging.{part}.*"))
        yield Corpus("Bosque", "pt", is_tuning, _universal(f"pt_bosque-ud-{part}"))
        yield from (Corpus("HIPE", language, is_tuning, _hipe(part, language)) for language in ("en", "de", "fr"))
    yield Corpus("PUD", "de", True, _universal("de_pud-ud-test"))
    yield from (Corpus("PUD", language, False, _universal(f"{language}_pud-ud-test")) for language in ("en", "sv"))
