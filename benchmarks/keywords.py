"""How well keywords agree with the subjects that Tate's cataloguers gave, beside TF-IDF over words as they are written.

    DEWDROP_SHARED=... python benchmarks/keywords.py

Both choose words from the title and description of every twentieth work. Stems are compared.
"""

import gzip
import json
import math
import os
import re
from collections import Counter
from pathlib import Path
from typing import Any

from dewdrop.analysis.keywords import KEYWORDS, choose, count_terms, weight_of
from dewdrop.analysis.languages import stop_words
from dewdrop.analysis.queries import index_words

Work = dict[str, Any]


def text_of(work: Work) -> str:
    return f"{work['title']}\n{work.get('description', '')}"


def words_of(text: str) -> list[str]:
    return [word for word in re.findall(r"[^\W\d_]{3,}", text.lower()) if word not in stop_words("en")]


def plain(works: list[Work]) -> list[list[str]]:
    counts = [Counter(words_of(text_of(work))) for work in works]
    spread = Counter(word for own in counts for word in own)
    ranked = (sorted((-n * math.log(len(works) / spread[w]), w) for w, n in own.items()) for own in counts)
    return [[word for _, word in own] for own in ranked]


def dewdrop(works: list[Work]) -> list[list[str]]:
    terms = [count_terms(work["title"], text_of(work), "en") for work in works]
    spread = Counter(term.key for own in terms for term in own)
    chosen = (choose(own, [weight_of(term, spread[term.key], len(works)) for term in own]) for own in terms)
    return [[term.word for term in own] for own in chosen]


def main() -> None:
    with gzip.open(Path(os.environ["DEWDROP_SHARED"], "data/tate.jsonl.gz")) as lines:
        works = [work for work in list(map(json.loads, lines))[10::20] if work.get("subjects")]
    truth = [set(index_words(" ".join(words_of(" ".join(work["subjects"]))))) for work in works]
    for system in plain, dewdrop:
        chosen = system(works)
        for size in 3, KEYWORDS:
            stems = [set(index_words(" ".join(own[:size]))) for own in chosen]
            right = sum(len(own & wanted) for own, wanted in zip(stems, truth, strict=True))
            given, wanted = sum(map(len, stems)), sum(map(len, truth))
            figures = f"P {right / given:.3f}  R {right / wanted:.3f}  F1 {2 * right / (given + wanted):.3f}"
            print(f"{len(works):,} works, {system.__name__}, first {size}: {figures}")


if __name__ == "__main__":
    main()
