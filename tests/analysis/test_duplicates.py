import random
from itertools import combinations

import pytest

from dewdrop.analysis.duplicates import (
    MAX_CANDIDATES,
    Sketch,
    distinguishing_marks,
    find_duplicates,
    signatures,
    similarity,
)
from dewdrop.jobs.analysis.duplicates import TextDifference, sample_duplicates
from dewdrop.model import Meta, digest
from tests.support.commands import dewdrop
from tests.support.stored import SITE, store, text_document

_letters = random.Random(0)
WORDS = ["".join(_letters.choices("etaoinshrdlucm", k=_letters.randint(3, 8))) for _ in range(2000)]


def prose(seed, words=150):
    return " ".join(random.Random(seed).choices(WORDS, k=words))


def edited(text, share, seed=0):
    pick = random.Random(seed)
    return " ".join(pick.choice(WORDS) if pick.random() < share else word for word in text.split())


@pytest.mark.parametrize("threshold", [95, 90, 80, 70])
def test_it_finds_what_comparing_all_pairs_finds(threshold):
    texts = [text for n in range(60) for text in (prose(n), edited(prose(n), n / 120, n))]
    sketches = [Sketch(n, digest(""), len(texts[n]), signature) for n, signature in enumerate(signatures(texts))]
    every = {
        b: a for a, b in combinations(range(len(texts)), 2) if similarity(texts[a], texts[b], threshold) > threshold
    }
    enough_to_test = 5
    assert len(every) > enough_to_test
    assert find_duplicates(sketches, texts.__getitem__, threshold, lambda done: None) == every


def test_pages_that_share_most_of_their_text_are_not_all_compared():
    texts = [f"{prose(0)} {prose(n, 40)}" for n in range(1, 301)]
    sketches = [Sketch(n, digest(""), len(texts[n]), signature) for n, signature in enumerate(signatures(texts))]
    asked = []
    assert find_duplicates(sketches, lambda n: asked.append(n) or texts[n], 95, lambda done: None) == {}
    assert len(asked) <= (1 + MAX_CANDIDATES) * len(texts)


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Study of a mill, seen from the north.", "Study of a mill, seen from the south.", False),
        ("Study of a mill.\nViewed 12 times", "Study of a mill.\nViewed 13 times", True),
        ("Study of a mill.\nYou searched for cat", "Study of a mill.\nYou searched for mat", True),
        ("Two views of Leeds", "Two views of York", False),
        ("Back to back houses, Leeds", "Back to back houses, York", False),
        ("Minutes of session 4", "Minutes of session 5", False),
        (f"{prose(1)}\nReference: MS 12/3", f"{prose(1)}\nReference: MS 12/4", False),
        (f"MS 12/3\n{prose(1)}", f"MS 12/4\n{prose(1)}", False),
        (f"{prose(1)} Printed at 10:15:02.", f"{prose(1)} Printed at 11:40:51.", True),
    ],
)
def test_what_sets_records_apart(one, other, same):
    assert (distinguishing_marks("", one, []) == distinguishing_marks("", other, [])) is same


def test_labelled_rows_set_long_records_apart():
    def marks(place, views):
        rows = [Meta("Place", place), Meta("Date", "1851"), Meta("Views", views)]
        return distinguishing_marks("Deed", prose(1), rows)

    assert marks("Leeds", "4") == marks("Leeds", "5") != marks("York", "4")


@pytest.fixture
def site(workspace):
    texts = [prose(1), prose(2), prose(1).replace(prose(1).split()[70], "altered"), edited(prose(2), 0.25)]
    texts += [f"A pencil sketch of the water mill at Leeds, leaf {n} of the book." for n in (1, 2)]
    for number, text in enumerate(texts, 1):
        store(workspace, f"{SITE}{number}", text_document(f"Page {number}", text))
    return workspace


def test_duplicates_are_marked_and_can_be_unmarked(site, analysed):
    def marked(**options):
        return {record.number: record.duplicate_of for record in analysed(site, **options) if record.duplicate_of}

    assert marked(remove_duplicates=True) == {3: 1}
    assert marked(remove_duplicates=True, similarity="75%") == {3: 1, 4: 2}
    assert marked() == {}


def test_the_sample_shows_pairs_and_differences_and_changes_nothing(site):
    before = list(site.catalogue.all())
    test = sample_duplicates(site)
    assert (test.sampled, test.comparisons) == (6, 15)
    assert [(p.first.number, p.second.number, p.distinct) for p in test.pairs] == [(1, 3, False), (5, 6, True)]
    assert test.pairs[1].differences == [TextDifference("mill at Leeds, leaf", "1", "2", "of the book.")]
    shown = dewdrop("duplicates", "-w", site.folder).stdout
    assert f"{test.pairs[0].score:.1f}% alike: duplicates" in shown
    assert "[altered]" in shown
    assert list(site.catalogue.all()) == before
    assert "--similarity" in dewdrop("duplicates", "-w", site.folder, "--similarity", "0.9", expect=2).stderr
