"""The edition's own words, from a gettext catalogue in the collection's language."""

import logging
import re
from datetime import date
from io import StringIO
from pathlib import Path

from babel import Locale, UnknownLocaleError
from babel.dates import format_date
from babel.messages.pofile import PoFileError, read_po
from babel.numbers import format_decimal

from dewdrop.errors import UsageError
from dewdrop.escaping import language_tag
from dewdrop.export.writer import resource
from dewdrop.options.base import read_user_file
from dewdrop.options.export import ExportOptions
from dewdrop.store.state import WORKSPACE
from dewdrop.store.workspace import Workspace

SOURCE, TRANSLATED = "en", ("de", "es", "fr", "id", "it", "nl", "pt")
_BLANK = re.compile(r"\{(\w+)\}")
_UNQUOTED = re.compile(r'^[ \t]*msg(?:id|str)[ \t]+(?![ \t]*".*"[ \t]*$).*', re.M)
_LANGUAGE_HEADER = re.compile(r'^\s*"Language: *([^\\"]*)(?:\\n)?"', re.M)

logger = logging.getLogger(__name__)


def catalogue_text(language: str) -> str:
    """Dewdrop's own for a language, or else the blank one."""
    return resource(f"site/words/{language}.po" if language in TRANSLATED else "site/words/edition.pot")


def _messages(text: str) -> dict[str, str]:
    # Babel refuses a language that it does not know, and an owner's may be one.
    catalogue = read_po(StringIO(_LANGUAGE_HEADER.sub('""', text)), abort_invalid=True)
    return {str(one.id): one.string for one in catalogue if one.id and isinstance(one.string, str) and one.string}


def read_translation(path: str) -> tuple[str, dict[str, str]]:
    """Its language, by its header or else its name, and its translations."""
    text = read_user_file(path)
    # Babel would cut off the first and last letters of such a line, and say nothing.
    if unquoted := _UNQUOTED.search(text):
        raise UsageError(f'In {path}, the words must stand between straight quotes ("): {unquoted[0].strip()}')
    try:
        messages = _messages(text)
    except (PoFileError, ValueError, LookupError) as error:
        raise UsageError(f"{path} is not a gettext .po file: {error}.") from None
    stated = _LANGUAGE_HEADER.search(text)
    if not (language := language_tag(stated[1] if stated else "") or language_tag(Path(path).name.partition(".")[0])):
        raise UsageError(f'{path} does not say its language. Put the code in its header, as in "Language: pl\\n".')
    if not messages:
        raise UsageError(f"{path} translates nothing. Write each translation between the quotes after msgstr.")
    for original, translation in messages.items():
        if set(_BLANK.findall(original)) != set(_BLANK.findall(translation)):
            raise UsageError(f"In {path}, the translation of {original!r} must have the same words in {{braces}}.")
    return language, messages


def _locale(language: str) -> Locale:
    for name in (language, language.partition("-")[0]):
        try:
            return Locale.parse(name, sep="-")
        except (UnknownLocaleError, ValueError):
            continue
    return Locale(SOURCE)


class Words:
    """Call it with English words, and the values of their {blanks}. No phrase depends on a number's plural."""

    def __init__(self, wanted: str, own: dict[str, str]) -> None:
        self.base = wanted.partition("-")[0]
        made = _messages(catalogue_text(self.base)) if self.base in TRANSLATED else {}
        self.messages = made | own
        self.is_model_made = bool(made.keys() - own.keys())
        self.language = wanted if self.messages or self.base == SOURCE else SOURCE
        self.direction: str = _locale(wanted).text_direction
        """The collection's, even if its words are English."""
        self._locale = _locale(self.language)
        self.own_direction: str = self._locale.text_direction

    @classmethod
    def of(cls, workspace: Workspace, options: ExportOptions, usual: str) -> "Words":
        """Remembers what the owner has given. A translation's language is taken to be the one wanted."""
        state, chosen = workspace.state, options.edition_language
        if options.translation:
            language, messages = read_translation(options.translation)
            state.put("translations", language, messages)
            chosen = chosen or language
        if chosen:
            state.put(WORKSPACE, "edition_language", chosen)
        wanted = state.get(WORKSPACE, "edition_language", "auto")
        wanted = (language_tag(usual) or SOURCE) if wanted == "auto" else wanted
        given = state.all("translations")
        words = cls(wanted, given.get(wanted.partition("-")[0], {}) | given.get(wanted, {}))
        if words.language != wanted:
            logger.info(
                "The site's menus are in English: it has no words in %r. DEPLOY.txt says how to add them.", wanted
            )
        return words

    def __call__(self, english: str, **values: object) -> str:
        return _BLANK.sub(lambda blank: str(values.get(blank[1], blank[0])), self.messages.get(english, english))

    def number(self, number: float) -> str:
        return format_decimal(number, locale=self._locale)

    def day(self, day: date) -> str:
        return format_date(day, "long", locale="en_GB" if self.language == SOURCE else self._locale)
