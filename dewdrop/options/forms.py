"""Options for the crawl behind search forms."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from dewdrop.errors import UsageError
from dewdrop.options.base import Consent, Lasts, OfSite, Options, Words, read_user_file
from dewdrop.urls import site_of, typed_address

DICTIONARIES = {"default": "default", "en": "en", "english": "en", "fr": "fr", "french": "fr"}
MAX_TERM_LENGTH = 200  # A longer line is prose, so the file is no word list.


def read_word_list(path: str) -> list[str]:
    """A user's search terms, in the order given."""
    terms: dict[str, str] = {}
    for number, line in enumerate(read_user_file(path).splitlines(), 1):
        # A spreadsheet pads a one-column list with separators and quotes.
        term = " ".join(line.strip().rstrip(",;").strip('"').split())
        if len(term) > MAX_TERM_LENGTH:
            raise UsageError(f"Line {number} of {path} has over {MAX_TERM_LENGTH} characters. Give one word a line.")
        if term and not term.startswith("#"):
            terms.setdefault(term.lower(), term)
    if not terms:
        raise UsageError(f"{path} holds no words. Give one word a line.")
    return list(terms.values())


class FormOptions(Options):
    forms: OfSite[Literal["adaptive", "all", "top100", "off"]] = Field(
        "adaptive", description="How to query search forms."
    )
    dictionary: OfSite[str] = Field(
        "default",
        description="Words to search for: the site's own, English, French, or a file with one word a line.",
        json_schema_extra={"metavar": "default|en|fr|FILE"},
    )
    max_searches: int = Field(100_000, ge=1, description="The most results pages to ask of one form.")
    submit_form: Consent[Words] = Field(
        [],
        description="Search a form that was left alone, by its id in the report.",
        json_schema_extra={"metavar": "ID"},
    )
    skip_form: Consent[Words] = Field(
        [], description="Leave a form alone, by its id in the report.", json_schema_extra={"metavar": "ID"}
    )

    allow_host: Consent[Words] = Field(
        [],
        description="Also read the searches, items and files that the site keeps on this host. Repeatable.",
        json_schema_extra={"metavar": "HOST[:PORT]"},
    )
    accept_terms: Consent[bool] = Field(False, description="Accept the site's terms where it asks a visitor to.")

    @field_validator("allow_host")
    @classmethod
    def _hosts(cls, hosts: list[str]) -> list[str]:
        try:
            return [site_of(typed_address(host)) for host in hosts]
        except UsageError:
            raise ValueError("it should be a host, such as images.example.org") from None

    @field_validator("dictionary")
    @classmethod
    def _known_or_readable(cls, name: str) -> str:
        if name.lower() in DICTIONARIES:
            return DICTIONARIES[name.lower()]
        path = Path(name).expanduser()
        if not path.is_file():
            raise ValueError("it should be default, en, fr or a file with one word a line")
        read_word_list(name)
        return str(path.absolute())

    @field_validator("submit_form", "skip_form")
    @classmethod
    def _form_ids(cls, ids: list[str]) -> list[str]:
        if not all(re.fullmatch(r"[0-9a-f]{6}", form, re.I) for form in ids):
            raise ValueError("it should be a form's six-character id, as `dewdrop status` shows it")
        return [form.lower() for form in ids]

    @model_validator(mode="after")
    def _one_decision_each(self) -> Self:
        if both := set(self.submit_form) & set(self.skip_form):
            raise ValueError(f"Form {min(both)} is given to both --submit-form and --skip-form")
        return self

    def amend(self, settings: Mapping[str, Any], *kinds: Lasts) -> dict[str, Any]:
        """Hosts and forms join those that were named before, and an empty value forgets them all."""
        values = super().amend(settings, *kinds)
        opposed = {"allow_host": [], "submit_form": self.skip_form, "skip_form": self.submit_form}
        for name in opposed.keys() & values.keys():
            if values[name]:
                values[name] = sorted({*settings.get(name, ()), *values[name]}.difference(opposed[name]))
        return values
