"""The statistical models, each loaded once in a process, and the spans that they find in text."""

import threading
from collections.abc import Sequence
from enum import IntEnum
from functools import cache
from typing import TYPE_CHECKING, Any

from dewdrop.analysis import data
from dewdrop.model import Progress, no_progress

if TYPE_CHECKING:
    from spacy.language import Language


class NameType(IntEnum):
    PERSON = 0
    PLACE = 1
    ORGANISATION = 2
    OTHER = 3
    """A work, event, product, nationality or language."""
    DATE = 4


PUBLISHED = (NameType.PERSON, NameType.PLACE, NameType.ORGANISATION)
Span = tuple[int, int, NameType]

_KINDS = {
    **dict.fromkeys(("PERSON", "PER"), NameType.PERSON),
    **dict.fromkeys(("GPE", "LOC", "FAC"), NameType.PLACE),
    **dict.fromkeys(("NORP", "WORK_OF_ART", "EVENT", "PRODUCT", "LAW", "LANGUAGE", "MISC"), NameType.OTHER),
    "ORG": NameType.ORGANISATION,
    "DATE": NameType.DATE,
}
# The recogniser has its own encoder. The word list is for training, and takes longer to load than the model.
_UNUSED = ["tok2vec", "tagger", "morphologizer", "parser", "senter", "attribute_ruler", "lemmatizer", "strings"]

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

        from dewdrop.analysis.vector_rows import VectorRows

        nlp = spacy.load(folder, exclude=[*_UNUSED, "vectors"])
        nlp.vocab.vectors.from_disk(folder / "vocab", exclude=["strings", "key2row"])
        nlp.vocab.vectors.key2row = VectorRows(folder / "vocab" / "key2row")
        return nlp


def word_vector(word: str) -> Any:
    """An English word's vector, of length 1, or all zeros if the model has none."""
    with _one_thread:
        vectors = _load(data.MODELS["en"]).vocab.vectors
    row = vectors.find(key=word)
    vector = vectors.data[row] * (row >= 0)
    return vector / (float(vector @ vector) ** 0.5 or 1)


def by_spacy(name: str, texts: Sequence[str]) -> list[list[Span]]:
    with _one_thread:
        nlp = _load(name)
        # Without a zone, the pipeline keeps every word that it has ever met.
        with nlp.memory_zone():
            return [
                [(e.start_char, e.end_char, _KINDS[e.label_]) for e in doc.ents if e.label_ in _KINDS]
                for doc in nlp.pipe(texts, batch_size=64)
            ]
