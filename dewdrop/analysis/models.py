"""The statistical models, each loaded once in a process, and the spans that they find in text."""

import re
import threading
from collections.abc import Collection, Iterable, Iterator, Mapping
from enum import IntEnum
from functools import cache
from typing import TYPE_CHECKING, Any

from dewdrop.analysis import data
from dewdrop.model import Progress, no_progress

if TYPE_CHECKING:
    from spacy.language import Language

MAX_PASSAGE = 1500
"""A model reads at most this many characters at once, which bounds its memory."""
LIKELY, SURE = 0.6, 0.8
"""Of the transformer's scores."""


class Kind(IntEnum):
    PERSON = 0
    PLACE = 1
    ORGANISATION = 2
    OTHER = 3
    """A work, event, product, nationality or language."""
    DATE = 4


Span = tuple[int, int, Kind]

_KINDS = {
    **dict.fromkeys(("PERSON", "PER"), Kind.PERSON),
    **dict.fromkeys(("GPE", "LOC", "FAC"), Kind.PLACE),
    **dict.fromkeys(("NORP", "WORK_OF_ART", "EVENT", "PRODUCT", "LAW", "LANGUAGE", "MISC"), Kind.OTHER),
    "ORG": Kind.ORGANISATION,
    "DATE": Kind.DATE,
}
# The recogniser has its own encoder. The word list is for training, and takes longer to load than the model.
_UNUSED = ["tok2vec", "tagger", "morphologizer", "parser", "senter", "attribute_ruler", "lemmatizer", "strings"]
# A full stop after a capitalised or short word may only end an abbreviation, as in "Prof. Lee" or "v. Smith".
_SENTENCE_END = re.compile(r"(?:\b[a-z]{4,}|\d\d|[)”])[.!?]+\s+(?=[^\sa-z\d])|[。！？\n]\s*")
_INSIDE_NAME = re.compile(r"[ '-]?| of ")
_YEAR = re.compile(r"\d{3}")
_FIRST_WORD = re.compile(r"\W*(\w*)")

_one_thread = threading.Lock()
"""A cluster's worker may run tasks in several threads, and a spaCy pipeline is not made for that."""


def pipeline(language: str, progress: Progress = no_progress) -> "Language":
    """spaCy's tokeniser, word vectors and entity recogniser for a language, installed on first need."""
    name = data.model_for(language)
    data.install(name, progress)
    return _load(name)


@cache
def _load(name: str) -> "Language":
    with data.loading(name) as folder:
        import spacy

        return spacy.load(folder, exclude=_UNUSED)


@cache
def _transformer() -> Any:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    with data.loading(data.TRANSFORMER) as folder:
        return transformers.pipeline(
            "token-classification", str(folder), aggregation_strategy="first", stride=32, device="cpu"
        )


def recogniser_for(language: str, accurate: bool) -> str:
    """Names the models that read a language, so that cached spans are never taken for another model's."""
    name = data.model_for(language)
    return f"{name}+{data.TRANSFORMER}" if accurate and name == data.MODELS["en"] else name


def word_vector(word: str) -> Any:
    """Of an English word, with length 1, or 0 if the model has none."""
    with _one_thread:
        vectors = _load(data.MODELS["en"]).vocab.vectors
    row = vectors.find(key=word)
    vector = vectors.data[row] * (row >= 0)
    return vector / (float(vector @ vector) ** 0.5 or 1)


def sentences(text: str) -> Iterator[tuple[int, str]]:
    """Each sentence and where it starts. One that is too long comes in parts."""
    start = 0
    for end in [*(match.end() for match in _SENTENCE_END.finditer(text)), len(text)]:
        while end - start > MAX_PASSAGE:
            low, high = start + MAX_PASSAGE // 2, start + MAX_PASSAGE
            cuts = (text.rfind(gap, low, high) + len(gap) for gap in (". ", "; ", ", ", " "))
            cut = next((cut for cut in cuts if cut > low), high)
            yield start, text[start:cut].rstrip()
            start = cut
        if end > start:
            yield start, text[start:end].rstrip()
        start = end


def _may_hold_names(sentence: str, stop_words: Collection[str]) -> bool:
    first = _FIRST_WORD.match(sentence)
    assert first
    rest = sentence[first.end() :] if first[1].lower() in stop_words else sentence
    uncased = not sentence.isascii() and sentence.lower() == sentence.upper()
    return rest != rest.lower() or uncased or bool(_YEAR.search(rest))


def _whole_names(sentence: str, groups: Iterable[Mapping[str, Any]]) -> list[Span]:
    """The transformer labels word by word, so it breaks a name where it wavers. The surer part decides the kind."""
    names: list[tuple[int, int, Kind, float]] = []
    for group in groups:
        start, end, kind, score = group["start"], group["end"], _KINDS[group["entity_group"]], group["score"]
        if names and _INSIDE_NAME.fullmatch(sentence, names[-1][1], start):
            first, _, earlier, sureness = names[-1]
            if min(score, sureness) < SURE or (earlier == kind and sentence[names[-1][1] : start] in ("", "-", "'")):
                names[-1] = first, end, kind if score > sureness else earlier, max(score, sureness)
                continue
        names.append((start, end, kind, score))
    return [(start, end, kind) for start, end, kind, score in names if score >= LIKELY]


def find_spans(texts: Collection[str], recogniser: str) -> dict[str, list[Span]]:
    """The names and dates in each text. What is found in one text does not depend on the others."""
    model, _, transformer = recogniser.partition("+")
    with _one_thread:
        nlp = _load(model)
        stop_words = nlp.Defaults.stop_words
        parts = {text: [part for part in sentences(text) if _may_hold_names(part[1], stop_words)] for text in texts}
        distinct = list(dict.fromkeys(sentence for wanted in parts.values() for _, sentence in wanted))
        # Without a zone, the pipeline keeps every word that it has ever met.
        with nlp.memory_zone():
            found = {
                sentence: [(e.start_char, e.end_char, _KINDS[e.label_]) for e in doc.ents if e.label_ in _KINDS]
                for sentence, doc in zip(distinct, nlp.pipe(distinct, batch_size=48), strict=True)
            }
        if transformer:
            for sentence in distinct:
                names = _whole_names(sentence, _transformer()(sentence))
                found[sentence] = sorted(names + [span for span in found[sentence] if span[2] == Kind.DATE])
    return {
        text: [(at + start, at + end, kind) for at, sentence in wanted for start, end, kind in found[sentence]]
        for text, wanted in parts.items()
    }
