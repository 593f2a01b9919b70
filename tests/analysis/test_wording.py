"""Dates, languages, keywords, synonyms and friendly names, each from a piece of text."""

import re
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dewdrop.analysis import friendly
from dewdrop.analysis.keywords import count_terms
from dewdrop.analysis.languages import detect
from dewdrop.analysis.spans import MAX_PASSAGE, sentences
from dewdrop.analysis.synonyms import find_synonyms
from dewdrop.metadata.dates import find_dates
from dewdrop.model import StatedField


@pytest.mark.parametrize(
    ("wording", "language", "iso"),
    [
        ("14 March 1851", "en", "1851-03-14"),
        ("1st of Sept. 1790", "en", "1790-09-01"),
        ("March 14, 1851", "en", "1851-03-14"),
        ("MARCH 1851", "en", "1851-03"),
        ("1851-03-14", "en", "1851-03-14"),
        ("14/3/1851", "en", "1851-03-14"),
        ("4/3/1851", "en", ""),
        ("4/3/1851", "en-GB", "1851-03-04"),
        ("4/3/1851", "en-US", "1851-04-03"),
        ("31 February 1851", "en", ""),
        ("c.1830–41", "en", "1830/1841"),
        ("1914-1918", "en", "1914/1918"),
        ("1799–01", "en", "1799/1801"),
        ("1960s", "en", "1960/1969"),
        ("nineteenth century", "en", "1800/1899"),
        ("1200 BC", "en", ""),
        ("44 BC", "en", ""),
        ("AD 793", "en", "0793"),
        ("3. März 1820", "de", "1820-03-03"),
        ("3. MÄRZ 1820", "de", "1820-03-03"),
        ("3. Jänner 1820", "de", "1820-01-03"),
        ("3 fevrier 1820", "fr", "1820-02-03"),
        ("3 listopada 1820", "pl", "1820-11-03"),
        ("listopadzie 1820", "pl", "1820-11"),
        ("3 May 1820", "zz", "1820-05-03"),
        ("1er août 1914", "fr", "1914-08-01"),
        ("XIXe siècle", "fr", "1800/1899"),
        ("2 de mayo de 1808", "es", "1808-05-02"),
        ("1923年9月1日", "ja", "1923-09-01"),
    ],
)
def test_a_date_keeps_its_wording_and_gains_an_iso_form(wording, language, iso):
    assert list(find_dates(f"({wording}).", language, None)) == [(wording, iso)]


@pytest.mark.parametrize(
    "text",
    ["today", "two weeks", "every Monday", "RFC 2045", "port 2000", "1024 bytes", "£1850", "MS/1850/2", "3.1415"],
)
def test_what_is_no_date(text):
    assert list(find_dates(text, "en", [(0, len(text))])) == []


@given(st.text("0123456789/-–. cMarchſİ年月BC", max_size=30), st.sampled_from(["en", "tr", "zz"]))
def test_any_iso_form_is_well_formed(text, language):
    for wording, iso in find_dates(text, language, None):
        assert wording in text
        assert re.fullmatch(r"|\d{4}(/\d{4}|(-\d\d){0,2})", iso)


@pytest.mark.parametrize(
    ("text", "declared", "usual", "tag"),
    [
        ("Die Mühle wurde im Krieg zerstört und später wieder aufgebaut.", "en", "en", "de"),
        ("Le moulin de la ville est fermé depuis la guerre.", "", "en", "fr"),
        ("La biblioteca de Madrid conserva las cartas de Miguel de Cervantes.", "", "en", "es"),
        ("東京の図書館には古い手紙があります。", "", "en", "ja"),
        ("The mill was rebuilt after the war.", "EN_gb", "de", "en-GB"),
        ("The mill was rebuilt after the war by the people of the town.", '"><b>', "de", "en"),
        ("San Pietro in Montorio\nRome, Piazza del Popolo\nGraphite on paper", "", "en", "en"),
        ("Kontakt", "", "de", "de"),
        ("", "", "en", "en"),
    ],
)
def test_language(text, declared, usual, tag):
    assert detect(text, declared, usual) == tag


@given(st.lists(st.sampled_from(["Mr. ", "word. ", "Next ", "。", "x" * 900, " "]), max_size=12).map("".join))
def test_sentences_are_bounded_and_lose_nothing(text):
    found = list(sentences(text))
    assert all(len(part) <= MAX_PASSAGE and text.startswith(part, at) for at, part in found)
    assert "".join(part for _, part in found).replace(" ", "") == text.replace(" ", "")


def terms(text, language="en"):
    return {term.word: term.count for term in count_terms("", text, language)}


def test_keywords_are_lemmas_of_any_length():
    found = terms("Mills, the mill's wheels and a mill. Paintings of industrialisation; women with a spade.")
    assert found == {"mill": 3, "wheel": 1, "painting": 1, "industrialisation": 1, "woman": 1, "spade": 1}


def test_debris_and_identifiers_are_not_keywords():
    junk = "tbe tlie whicli govemment rnanor xqzt lllll MS12/3 pg_class getValue a@b.org http://x.org/y 1851 f(x) "
    assert terms(junk * 5 + "canal") == {"canal": 1}


def test_other_languages_have_their_own_lemmas_and_stop_words():
    assert terms("Die Mühlen und eine Mühle", "de") == {"Mühle": 2}
    assert terms("Les moulins de l'abbaye et un moulin", "fr") == {"moulin": 2, "abbaye": 1}
    assert "図書館" in terms("東京の図書館には手紙があります", "ja")


def synonyms(lemma, text):
    return find_synonyms([lemma], text, [term.key for term in count_terms("", text, "en")])


def test_synonyms_come_from_the_likely_sense():
    assert "car" in synonyms("automobile", "He sold the automobile.")
    assert synonyms("spade", "A sturdy spade, pushed into the earth.") == ["shovel"]
    assert synonyms("spade", "He led a spade.") == []
    assert synonyms("canal", "Boats on the canal.") == []
    assert not {"bible", "koran", "quran", "script"} & set(map(str.lower, synonyms("book", "She wrote a book.")))


@pytest.mark.parametrize("word", ["homosexual", "prostitute", "neurotic", "cretin", "disabled", "gypsy", "semen"])
def test_no_synonym_gives_offence(word):
    assert synonyms(word, f"An account of the {word}.") == []


@pytest.mark.parametrize("word", ["come", "git", "semaphore", "padding"])
def test_no_synonym_is_far_fetched_or_vague(word):
    assert synonyms(word, f"With the {word} in view.") == []


def test_synonyms_follow_the_part_of_speech():
    assert "buy" in synonyms("purchase", "They purchased the mill.")
    assert "buy" not in synonyms("purchase", "The purchase of the mill.")


def test_friendly_names_repeat_no_word():
    title = "The Mills of Mary Lee"
    stated = {"creator": "Lee, Mary", "subject": "Canals", "date": "1901", "spatial": "Leeds"}
    added = friendly.additions(title, [StatedField(term, term, value) for term, value in stated.items()])
    assert friendly.friendly_title(title, added) == "The Mills of Mary Lee – 1901, Leeds"
    assert friendly.friendly_path(7, title, added) == "discover/7/mills-mary-lee-1901-leeds"


@pytest.mark.parametrize(
    ("title", "slug"),
    [("Café Müller", "cafe-muller"), ("Новый край", "новый-край"), ("हिन्दी पत्र", "हिन्दी-पत्र"), ("?!", "record")],
)
def test_slugs_in_any_script(title, slug):
    assert friendly.friendly_path(1, title, []) == f"discover/1/{slug}"


@given(st.text(max_size=300), st.lists(st.text(max_size=40), max_size=4))
def test_a_slug_is_short_and_holds_nothing_special(title, added):
    slug = friendly.friendly_path(1, title, added).removeprefix("discover/1/")
    assert re.fullmatch(r"[a-z0-9\x80-\U0010ffff]+(-[a-z0-9\x80-\U0010ffff]+)*", slug)
    assert not any(map(str.isspace, slug))
    assert len(quote(slug)) <= 3 * friendly.MAX_SLUG_BYTES
