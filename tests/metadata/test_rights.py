import pytest

from dewdrop.export.europeana import takes_rights, type_of
from dewdrop.metadata.dates import find_dates
from dewdrop.metadata.rights import CHOICES, standard_rights

CC, RS = "http://creativecommons.org/", "http://rightsstatements.org/vocab/"
BY = f"{CC}licenses/by/4.0/"


@pytest.mark.parametrize(
    ("wording", "uri"),
    {
        "CC BY 4.0": BY,
        "cc-by-4.0": BY,
        "This work is licensed under a Creative Commons Attribution 4.0 International License.": BY,
        "CC BY 4.0 (https://creativecommons.org/licenses/by/4.0/deed.en)": BY,
        "Creative Commons Attribution-NonCommercial 4.0 International": f"{CC}licenses/by-nc/4.0/",
        "Attribution–NonCommercial–NoDerivatives 4.0 International (CC BY-NC-ND 4.0)": f"{CC}licenses/by-nc-nd/4.0/",
        "CC BY-SA 3.0 DE": f"{CC}licenses/by-sa/3.0/de/",
        "CC BY 3.0 IGO": f"{CC}licenses/by/3.0/igo/",
        "Creative Commons Attribution-Share Alike 3.0 United States": f"{CC}licenses/by-sa/3.0/us/",
        "https://creativecommons.org/licenses/by/3.0/igo": f"{CC}licenses/by/3.0/igo/",
        "https://creativecommons.org/licenses/by/3.0/deed.de": f"{CC}licenses/by/3.0/",
        "CC0 1.0": f"{CC}publicdomain/zero/1.0/",
        "CC0 1.0 Universal (CC0 1.0) Public Domain Dedication": f"{CC}publicdomain/zero/1.0/",
        "Public Domain Mark 1.0": f"{CC}publicdomain/mark/1.0/",
        "https://rightsstatements.org/page/InC-EDU/1.0/?language=en": f"{RS}InC-EDU/1.0/",
        "No Copyright – United States: http://rightsstatements.org/vocab/NoC-US/1.0/": f"{RS}NoC-US/1.0/",
    }.items(),
)
def test_a_statement_that_is_just_a_licence_has_its_address(wording, uri):
    assert standard_rights(wording) == uri


@pytest.mark.parametrize("link", ["", BY])
@pytest.mark.parametrize(
    "wording",
    [
        *("All rights reserved", "Not licensed under CC BY 4.0", f"Not under {BY}", "Metadata: CC0", "Public domain"),
        *("CC BY 4.0, except the photographs", "CC BY 4.0 or CC BY-NC 4.0", "CC BY 4.0 DE", "CC BY 5.0", "CC BY-NC"),
        *("CC BY-SA-ND 4.0", "CC BY 3.0 Atlantis", "In copyright until 2030", "CC BY 3.0 and CC BY 3.0 DE"),
        *("© CC BY 4.0", "http://creativecommons.org.example.org/licenses/by/4.0/"),
    ],
)
def test_any_other_wording_stays_wording_wherever_it_leads(wording, link):
    assert standard_rights(wording, link) == ""


def test_a_link_settles_only_what_the_words_leave_open():
    assert (standard_rights("CC BY", BY), standard_rights("CC BY"), standard_rights("CC BY 3.0", BY)) == (BY, "", "")
    assert [uri for uri, name in CHOICES.items() if not standard_rights(name) == standard_rights(uri) == uri] == []


def test_europeana_takes_only_some_statements():
    taken = [BY, f"{CC}licenses/by/3.0/de/", f"{RS}InC/1.0/"]
    assert list(filter(takes_rights, [*taken, "", f"{RS}NoC-US/1.0/", f"{CC}licenses/by/3.0/fi/"])) == taken


@pytest.mark.parametrize(
    ("stated", "media_type", "expected"),
    [
        ("Microfilm", "image/tiff", "IMAGE"),
        ("Microfilm", "", ""),
        ("Preprint", "", "TEXT"),
        ("MovingImage", "image/jpeg", "VIDEO"),
        ("Film posters", "", "IMAGE"),
        ("Letter", "image/jpeg", "TEXT"),
        ("Recording", "video/mp4", "VIDEO"),
        ("Textile", "image/jpeg", "IMAGE"),
    ],
)
def test_whole_words_decide_a_type_and_then_the_files(stated, media_type, expected):
    assert type_of([stated], "", media_type) == expected


def test_a_year_of_another_calendar_is_no_period():
    found = find_dates("Copied in 1322 AH, and bound in 1904. In 1910 H. Smith bought it.", "en", None)
    assert list(found) == [("1322 AH", ""), ("1904", "1904"), ("1910", "1910")]
