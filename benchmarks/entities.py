"""Score each page's set of published names against public corpora, beside other ways of finding them.

    DEWDROP_SHARED=... CORPORA=FOLDER python benchmarks/entities.py [--fit] [--tuning] [--peers]

name_corpora.py lists the corpora. Each is read as one site. A name counts if its wording and its kind are both right.
Labels are taken as they are, so a page that has both "Ann Lee" and "Lee" has two names, and merging them loses one.

--fit writes dewdrop/analysis/confidence.json from the tuning corpora.
--peers adds plain spaCy, and the judge's model used in two other ways: reading every sentence by itself, and spending
the judge's allowance on the openings of pages, which stand for titles and descriptions.
"""

import argparse
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path
from statistics import fmean

import numpy as np
from name_corpora import KINDS, Corpus, Names, corpora, normal

from dewdrop.analysis import confidence, data, reading
from dewdrop.analysis.confidence import Clues
from dewdrop.analysis.describing import WordCounts, describe
from dewdrop.analysis.judge import Excerpt, Judgement, judge
from dewdrop.analysis.mentions import clues_to_names
from dewdrop.analysis.models import pipeline
from dewdrop.analysis.names import STEPS, key_of
from dewdrop.analysis.reading import Content, Reading, RecordText, Settings, Spans
from dewdrop.analysis.spans import sentences
from dewdrop.analysis.tagger import tag

Examples = dict[str, list[tuple[Clues, int]]]
"""By regression. The number is that of the right kind, or 3 if the name is wrong."""
SPACY_KINDS = {"PERSON": "PER", "PER": "PER", "GPE": "LOC", "LOC": "LOC", "FAC": "LOC", "ORG": "ORG"}
TAGGER_KINDS = ("", "PER", "PER", "ORG", "ORG", "LOC", "LOC", "", "")
OCR = "misread"
"""A clue for fitting only. It takes up the errors of OCR, which would otherwise make all names seem doubtful."""
ENDINGS = (" person", " place", " organisation")
PENALTY, CROSS_PENALTY = 0.5, 20
"""On the squares of the weights. A clue that names one kind should say little for another."""
WANTED_PRECISION = 0.86
"""On average over the English tuning corpora that were not read by OCR. It leaves a margin above 0.85."""

spans: Spans = defaultdict(dict)
judgements: dict[Excerpt, Judgement] = {}


def read(corpus: Corpus) -> list[Reading]:
    sources = [
        RecordText(0, Content("", "\n".join(texts), []), texts, [], corpus.language) for texts, _ in corpus.pages
    ]
    readings, new = reading.read(sources, spans, Settings(corpus.language))
    for model, found in new.items():
        spans[model] |= found
    return readings


def counted(readings: list[Reading], way: str) -> WordCounts:
    counts = WordCounts()
    for one in readings:
        counts.add(one)
    questions = [] if way == "no judge" else list(counts.names.questions(way == "accurate"))
    new = [excerpt for excerpt in questions if excerpt not in judgements]
    judgements.update(zip(new, judge(new) if new else [], strict=True))
    counts.names.judgements = {excerpt: judgements[excerpt] for excerpt in questions}
    return counts


def dewdrop(readings: list[Reading], way: str) -> list[Names]:
    counts = counted(readings, way)
    found = (analysis.entities for analysis in describe([(one, counts.about(one)) for one in readings], False))
    pages = (zip(KINDS, (one.people, one.places, one.organisations), strict=True) for one in found)
    return [{(normal(name), kind) for kind, names in page for name in names} for page in pages]


def plain(corpus: Corpus) -> list[Names]:
    pages = ([e for doc in pipeline(corpus.language).pipe(texts) for e in doc.ents] for texts, _ in corpus.pages)
    return [{(normal(e.text), SPACY_KINDS[e.label_]) for e in page if e.label_ in SPACY_KINDS} for page in pages]


def words_of(texts: Iterable[str]) -> list[list[str]]:
    return [re.findall(r"\w+|\S", sentence)[:150] for text in texts for _, sentence in sentences(text)]


def tagged(page: Sequence[Sequence[str]]) -> Names:
    found: list[tuple[str, list[str]]] = []
    for words, rows in zip(page, tag(page), strict=True):
        for at, (word, label) in enumerate(zip(words, rows.argmax(axis=1), strict=True)):
            if not at or label % 2 or found[-1][0] != TAGGER_KINDS[label]:
                found.append((TAGGER_KINDS[label], []))
            found[-1][1].append(word)
    return {(normal(" ".join(words)), kind) for kind, words in found if kind}


def by_openings(corpus: Corpus, readings: list[Reading]) -> list[Names]:
    """The model reads as many words as it would as the judge, and spaCy's surer names are added."""
    allowance = sum(map(len, words_of(map("".join, counted(readings, "fast").names.judgements))))
    pages, openings = [words_of(texts) for texts, _ in corpus.pages], [[] for _ in corpus.pages]
    for at in range(max(map(len, pages))):
        for page, opening in zip(pages, openings, strict=True):
            if page[at:] and (allowance := allowance - len(page[at])) > 0:
                opening.append(page[at])
    return [names | tagged(opening) for names, opening in zip(dewdrop(readings, "no judge"), openings, strict=True)]


def score(answers: list[Names], corpus: Corpus) -> tuple[float, float, float]:
    right = sum(len(given & truth) for given, (_, truth) in zip(answers, corpus.pages, strict=True))
    given, wanted = sum(map(len, answers)), sum(len(truth) for _, truth in corpus.pages)
    return right / given, right / wanted, 2 * right / (given + wanted)


def regression(examples: list[tuple[Clues, int]]) -> dict[str, list[float]]:
    names = sorted({clue for clues, _ in examples for clue in clues})
    clues = np.array([[row.get(clue, 0) for clue in names] for row, _ in examples], float)
    right, weights = np.eye(4)[[kind for _, kind in examples], :3], np.zeros((len(names), 3))
    is_cross = [[clue.endswith(ENDINGS) and not clue.endswith(own) for own in ENDINGS] for clue in names]
    penalty = np.where(is_cross, CROSS_PENALTY, PENALTY)
    for _ in range(15):  # Newton's method.
        odds = np.exp(clues @ weights)
        chance = odds / (1 + odds.sum(axis=1, keepdims=True))
        blocks = [[clues.T * (chance[:, a] * ((a == b) - chance[:, b])) @ clues for b in range(3)] for a in range(3)]
        slope = (clues.T @ (right - chance) - penalty * weights).T.ravel()
        weights += np.linalg.solve(np.block(blocks) + np.diag(penalty.T.ravel()), slope).reshape(3, -1).T
    return {name: row for name, row in zip(names, weights.round(2).tolist(), strict=True) if name != OCR}


def right_kind(name: str, truth: Names) -> int:
    return next((number for number, kind in enumerate(KINDS) if (normal(name), kind) in truth), len(KINDS))


def in_records(corpus: Corpus) -> Iterator[tuple[str, Clues, int]]:
    found = spans[data.model_for(corpus.language)]
    for texts, truth in corpus.pages:
        for _, excerpt, clues in clues_to_names([(text, found.get(text, [])) for text in texts], corpus.language):
            yield "english" if corpus.language == "en" else "foreign", clues, right_kind(excerpt.name, truth)


def in_sites(corpus: Corpus) -> Iterator[tuple[str, Clues, int]]:
    readings = read(corpus)
    for way in ("no judge", "accurate") if corpus.language == "en" else ("no judge",):
        names = counted(readings, way).names
        for one, (_, truth) in zip(readings, corpus.pages, strict=True):
            yield from ((*names.clues(key_of(each.name)), right_kind(each.name, truth)) for each in one.mentions)


def fit(tuning: list[Corpus]) -> None:
    fitted = confidence.fitted()
    for corpus in tuning:
        read(corpus)
    for stage in in_records, in_sites:
        examples: Examples = defaultdict(list)
        for corpus in tuning:
            for model, clues, kind in stage(corpus):
                examples[model].append((clues | {OCR: corpus.is_ocr}, kind))
        fitted["models"] |= {model: regression(found) for model, found in examples.items()}
    typed = [(corpus, read(corpus)) for corpus in tuning if corpus.language == "en" and not corpus.is_ocr]
    for step in count(STEPS // 2):
        fitted["threshold"] = step / STEPS
        if fmean(score(dewdrop(readings, "fast"), corpus)[0] for corpus, readings in typed) >= WANTED_PRECISION:
            break
    written = re.sub(r"\[[^]]*]", lambda row: "".join(row[0].split()), json.dumps(fitted, indent=1))
    Path(confidence.__file__).with_suffix(".json").write_text(written + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for flag in ("--fit", "--tuning", "--peers"):
        parser.add_argument(flag, action="store_true")
    options = parser.parse_args()
    chosen = [corpus for corpus in corpora() if corpus.is_tuning == (options.fit or options.tuning)]
    if options.fit:
        fit(chosen)
    for corpus in chosen:
        readings, is_english = read(corpus), corpus.language == "en"
        ways = {way: dewdrop(readings, way) for way in ("no judge", *(("fast", "accurate") if is_english else ()))}
        if options.peers:
            ways["plain spaCy"] = plain(corpus)
        if options.peers and is_english:
            ways["openings"] = by_openings(corpus, readings)
            ways["every sentence"] = [tagged(words_of(texts)) for texts, _ in corpus.pages]
        print(f"{corpus.name}, {corpus.language}: {sum(len(truth) for _, truth in corpus.pages)} names")
        for way, answers in ways.items():
            print("  {:16}P {:.3f}  R {:.3f}  F1 {:.3f}".format(way, *score(answers, corpus)), flush=True)


if __name__ == "__main__":
    main()
