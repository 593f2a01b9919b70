"""What every group of options shares: validation, plain error messages and profile files."""

import difflib
import tomllib
from collections.abc import Collection, Mapping
from enum import Enum, auto
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar, cast, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, ValidationInfo, field_validator
from pydantic.fields import FieldInfo

from dewdrop.errors import UsageError

MAX_FILE_BYTES = 50_000_000  # Far above any profile or list, so a larger file was named by mistake.

Part = TypeVar("Part", bound="Options")
T = TypeVar("T")


class Lasts(Enum):
    """Whose setting an option is. It then holds until it is changed; an option with no such mark is for one run."""

    COLLECTION = auto()
    SITE = auto()
    CONSENT = auto()
    """A site's, and never to pass to another site, even by being left in a form."""


OfCollection = Annotated[T, Lasts.COLLECTION]
OfSite = Annotated[T, Lasts.SITE]
Consent = Annotated[T, Lasts.CONSENT]


def _split_commas(value: Any) -> Any:
    parts = [value] if isinstance(value, str) else value
    if isinstance(parts, list | tuple) and all(isinstance(part, str) for part in parts):
        return [item.strip() for part in parts for item in part.split(",") if item.strip()]
    return value


CommaSeparated = BeforeValidator(_split_commas)
"""Lets a list arrive as `a,b`, which is all that a spider argument can hold."""

Words = Annotated[list[str], CommaSeparated]


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def choices(annotation: Any) -> tuple[str, ...]:
    """The values that a Literal, or a list of one, allows."""
    if get_origin(annotation) is Literal:
        return get_args(annotation)
    return tuple(choice for inner in get_args(annotation) for choice in choices(inner))


class Options(BaseModel):
    """A group of options. A field's description is its help; `json_schema_extra={"metavar": ...}` names its value."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, str_strip_whitespace=True)

    @field_validator("*", mode="before")
    @classmethod
    def _any_letter_case(cls, value: Any, info: ValidationInfo) -> Any:
        if not choices(cls.model_fields[info.field_name or ""].annotation):
            return value
        if isinstance(value, list | tuple):
            return [str(item).strip().lower() for item in value]
        return value.strip().lower() if isinstance(value, str) else value

    @classmethod
    def parse(cls, given: Mapping[str, Any], where: str = "") -> Self:
        """Validate values from any front end. `where` names the file that they came from.

        The value `profile` names a file of further values, which the given ones override.
        """
        values = {normal_name(name): value for name, value in given.items()}
        profile = values.pop("profile", None)
        inherited = read_profile(profile, cls) if profile else {}
        try:
            return cls.model_validate(inherited | values)
        except ValidationError as error:
            fault = error.errors()[0]
            name = str(fault["loc"][0]) if fault["loc"] else ""
            if name in inherited and name not in values:
                where = str(profile)
            if fault["type"] == "extra_forbidden":
                raise unknown_option(name, cls.model_fields, where) from None
            message = fault["msg"].removeprefix("Value error, ").replace("Input should", "it should").rstrip(".")
            label = f"{name} in {where}" if where else flag(name)
            if fault["type"] == "missing":
                raise UsageError(f"{label} is missing.") from None
            raise UsageError(f"{label} cannot be {fault['input']!r}: {message}." if name else f"{message}.") from None

    def redefined(self) -> dict[str, type["Options"]]:
        """The names that two groups use, each with the group whose meaning holds."""
        return {}

    def part(self, group: type[Part]) -> Part:
        """Just one of the groups that these options combine. One that another group has redefined is left out."""
        owners = self.redefined()
        names = {name for name in group.model_fields if issubclass(group, owners.get(name, group))}
        chosen = self.model_fields_set & names
        return cast(Part, group.model_construct(chosen, **{name: getattr(self, name) for name in names}))

    def given(self) -> dict[str, Any]:
        """The values that the user chose, as JSON."""
        return self.model_dump(mode="json", exclude_unset=True)

    @classmethod
    def lasting(cls, *kinds: Lasts) -> list[str]:
        return [name for name, field in cls.model_fields.items() if lasts(field) in kinds]

    def amend(self, settings: Mapping[str, Any], *kinds: Lasts) -> dict[str, Any]:
        """Stored settings of these kinds, as the values that the user chose change them."""
        names = self.lasting(*kinds)
        return {name: value for name, value in {**settings, **self.given()}.items() if name in names}


def lasts(field: FieldInfo) -> Lasts | None:
    return next((mark for mark in field.metadata if isinstance(mark, Lasts)), None)


def normal_name(name: str) -> str:
    return name.strip().lower().replace("-", "_")


def unknown_option(name: str, known: Collection[str], where: str = "") -> UsageError:
    close = difflib.get_close_matches(name, list(known), n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return UsageError(f"There is no option called {name!r}{f' (in {where})' if where else ''}.{hint}")


def read_user_file(path: str | Path) -> str:
    """The text of a profile, map or list."""
    try:
        with Path(path).expanduser().open(encoding="utf-8-sig") as file:
            text = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text. Save it again with the encoding UTF-8.") from None
    if "\0" in text:
        raise UsageError(f"{path} is not UTF-8 text. Save it again with the encoding UTF-8.")
    if len(text) > MAX_FILE_BYTES:
        raise UsageError(f"{path} is larger than the limit of {MAX_FILE_BYTES // 1_000_000} MB.")
    return text


def read_toml(path: str | Path) -> dict[str, Any]:
    text = read_user_file(path)
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        hint = ' Use straight quotes ("), not curly ones.' if {"“", "”"} & set(text) else ""
        raise UsageError(f"{path} is not valid TOML: {error}.{hint}") from None


def read_profile(path: str | Path, options: type[Options]) -> dict[str, Any]:
    """A profile's values, checked. Headings such as `[crawl]` are allowed and mean nothing."""
    values: dict[str, Any] = {}
    for heading, section in read_toml(path).items():
        for written, value in (section if isinstance(section, dict) else {heading: section}).items():
            if (name := normal_name(written)) in values:
                raise UsageError(f"{name} is set twice in {path}.")
            if name not in options.model_fields:
                raise unknown_option(name, options.model_fields, str(path))
            beside = Path(path).parent / value if isinstance(value, str) else None
            names_file = beside and "FILE" in metavar(options.model_fields[name]) and beside.is_file()
            values[name] = str(beside) if names_file else value
    return values


def metavar(field: FieldInfo) -> str:
    """What help text calls an option's value, if it has a name of its own."""
    return str(field.json_schema_extra.get("metavar", "")) if isinstance(field.json_schema_extra, dict) else ""
