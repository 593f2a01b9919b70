"""How many of the duplicates that comparing all pairs finds are found by MinHash, and how its time grows.

    python benchmarks/duplicates.py WORKSPACE [--pages 2000] [--largest 69202]

The pages are made from the text of a crawled workspace. Half are copies of the others, damaged to a random degree on
either side of the threshold: words replaced, letters misread as by OCR, or a passage cut or added.
"""

import argparse
import random
import time
from pathlib import Path

from rapidfuzz import fuzz, process

from dewdrop.analysis.duplicates import Sketch, comparable, distinguishing_marks, find_duplicates, signatures
from dewdrop.store.workspace import Workspace

THRESHOLD = 90


def damaged(text: str, words: list[str], pick: random.Random) -> str:
    share, way = pick.uniform(0.005, 0.16), pick.choice(("words", "letters", "cut", "added"))
    if way == "words":
        return " ".join(pick.choice(words) if pick.random() < share else word for word in text.split())
    if way == "letters":
        return "".join(pick.choice("ilcen") if pick.random() < share else letter for letter in text)
    at, length = pick.randrange(len(text)), round(1.6 * share * len(text))
    return text[:at] + (text[at + length :] if way == "cut" else " ".join(pick.sample(words, length // 6)) + text[at:])


def pages(words: list[str], count: int) -> list[str]:
    """Each original is two stretches of the site's text, so that any number can be made, and many overlap."""
    pick, made = random.Random(count), []
    while len(made) < count:
        starts = (pick.randrange(len(words) - 200) for _ in range(2))
        original = " ".join(word for start in starts for word in words[start : start + pick.randint(40, 150)])
        made += [original, comparable(damaged(original, words, pick))]
    pick.shuffle(made)
    return made


def minhash(texts: list[str]) -> tuple[dict[int, int], list[Sketch], float]:
    started = time.process_time()
    sketches = [
        Sketch(number, distinguishing_marks("", text, []), len(text), signature)
        for number, (text, signature) in enumerate(zip(texts, signatures(texts), strict=True))
    ]
    found = find_duplicates(sketches, texts.__getitem__, THRESHOLD, lambda done: None)
    return found, sketches, time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("--pages", type=int, default=2000)
    parser.add_argument("--largest", type=int, default=69_202)
    options = parser.parse_args()
    with Workspace(options.workspace) as workspace:
        words = [word for record in workspace.catalogue.published() for word in record.text.split()]

    texts = pages(words, options.pages)
    found, sketches, seconds = minhash(texts)
    started = time.process_time()
    scores = process.cdist(texts, texts, scorer=fuzz.ratio, score_cutoff=THRESHOLD)
    every = {(int(a), int(b)) for a, b in zip(*(scores > THRESHOLD).nonzero(), strict=True) if a < b}
    slow = time.process_time() - started
    caught = {(a, b) for a, b in every if found.get(a, a) == found.get(b, b)}
    apart = sum(sketches[a].marks != sketches[b].marks for a, b in every)
    print(f"{len(texts):,} pages: all pairs finds {len(every)} in {slow:.1f} s of CPU")
    print(f"MinHash finds {len(caught)} of them ({len(caught) / len(every):.1%}) in {seconds:.1f} s")
    print(
        f"{apart} of the rest are kept apart on purpose; {sum((a, b) not in every for b, a in found.items())} are false"
    )
    for count in (options.largest // 10, options.largest):
        found, _, seconds = minhash(pages(words, count))
        print(f"{count:,} pages: {len(found):,} duplicates, {1000 * seconds / count:.2f} ms of CPU a page")


if __name__ == "__main__":
    main()
