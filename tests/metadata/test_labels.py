import tomllib
from collections import Counter
from importlib.resources import files

import pytest

from dewdrop.metadata import fields
from dewdrop.metadata.labels import Holds, Label, held_by_words, read_label


def table(name):
    return tomllib.loads((files("dewdrop.metadata") / name).read_text(encoding="utf-8"))


@pytest.mark.parametrize("text", ["Artist", "ARTISTS", "Artist(s):", " artist\xa0:", "Künstler："])
def test_a_label_is_read_however_it_is_written(text):
    assert read_label(text) == Label("creator", Holds.PERSON, is_sure=True)


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("Accession no.", Label("identifier", Holds.OTHER, True)),
        ("References", Label("", Holds.OTHER, True)),
        ("Names", Label("", Holds.OTHER, False)),
        ("Type", Label("type", Holds.OTHER, False)),
        ("Date of publication", Label("issued", Holds.DATE, True)),
        ("Date of birth", Label("", Holds.DATE, True)),
        ("Acquisition date", Label("", Holds.DATE, False)),
        ("Note", None),
        ("Update", None),
        ("", None),
        ("Date of the meeting at which the mill was sold", None),
    ],
)
def test_what_a_label_means(text, meaning):
    assert read_label(text) == meaning


def test_the_words_of_a_longer_heading():
    assert held_by_words("Title of thesis") == {Holds.TITLE} and not held_by_words("Untitled")


def test_each_word_has_one_meaning():
    groups = [entry.get(group) for entry in table("labels.toml")["label"] for group in ("words", "doubtful")]
    lists = (group.split(",") if isinstance(group, str) else group for group in filter(None, groups))
    words = Counter(word.strip() for group in lists for word in group)
    assert [word for word, count in words.items() if count > 1 or word != word.lower() or not read_label(word)] == []


def test_each_tag_names_a_field():
    assert all(name in fields.BY_TERM for tags in table("tags.toml").values() for name in tags)
