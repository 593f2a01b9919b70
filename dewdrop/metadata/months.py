"""The names of the months, from Unicode's locale data."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from dewdrop.extract.strings import folded

MIN_LETTERS = 3  # Anything shorter is more often another word.
# Substitutions for what the locale data lacks: other abbreviations, and the case that "in May 1920" takes.
_LONG_ABBREVIATIONS = {"^(sept|febr).+": r"\1"}
_OTHER_FORMS = {
    "cs": {"a$": "u", "ce$": "ci"},
    "de": {"^märz$": "mrz"},
    "fi": {"kuu$": "kuussa", "uu$": ""},
    "fr": {"^(fév|aoû).+": r"\1"},
    "he": {"^(?=.)": "ב", "^": "ל"},
    "hr": {"a$": "u", "če$": "či", "oga$": "om"},
    "pl": {"a$": "u", "ego$": "ym", "da$": "dzie"},
    "ru": {"^(фев|сен|ноя).+": r"\1"},
}


def _listed(language: str) -> Iterator[tuple[str, int]]:
    """The language's own names, and then those of its regions, such as Austria's Jänner."""
    from babel import Locale, UnknownLocaleError, localedata

    with suppress(ValueError, UnknownLocaleError):
        code = Locale.parse(language).language
        # English has over a hundred regions, which all agree.
        regions = [] if code == "en" else [one for one in localedata.locale_identifiers() if one.startswith(f"{code}_")]
        for locale in (code, *sorted(regions)):
            for widths in Locale.parse(locale).months.values():
                for width in ("wide", "abbreviated"):
                    yield from ((name.rstrip(".").casefold(), number) for number, name in widths[width].items())


@cache
def _names(language: str) -> dict[str, int]:
    listed = list(_listed(language))
    changes = (_LONG_ABBREVIATIONS | _OTHER_FORMS.get(language, {})).items()
    listed += [(re.sub(*change, name), number) for name, number in listed for change in changes]
    listed += [(folded(name), number) for name, number in listed]
    # The first to claim a name has it.
    return {name: number for name, number in reversed(listed) if name.isalpha() and len(name) >= MIN_LETTERS}


@cache
def month_numbers(language: str) -> dict[str, int]:
    """By name in lower case, in English and in the language."""
    return _names("en") | _names(language)
