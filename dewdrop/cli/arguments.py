"""Turns declared options into flags."""

from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, get_origin

import click
from pydantic.fields import FieldInfo

from dewdrop.errors import UsageError
from dewdrop.options.base import Lasts, Options, choices, flag, lasts, metavar

if TYPE_CHECKING:
    from dewdrop.store.workspace import Workspace

F = TypeVar("F", bound=Callable[..., Any])


def _option(name: str, field: FieldInfo) -> Callable[[F], F]:
    """The flag for one option. Click only collects its text; `Options.parse` checks it, as for every front end."""
    text, default = field.description or "", field.default
    if owner := lasts(field):
        text += " Remembered." if owner == Lasts.COLLECTION else " Remembered for a site."
    if field.annotation is bool:
        names = f"{flag(name)}/{flag('no_' + name)}" if default or owner else flag(name)
        return click.option(names, name, is_flag=True, default=None, help=text + (" [default: yes]" if default else ""))
    is_list = get_origin(field.annotation) in (list, dict)
    if not field.is_required() and default not in (None, "", [], {}):
        text += f" [default: {','.join(map(str, default)) if is_list else default}]"
    numeric = any(kind in str(field.annotation) for kind in ("int", "float"))
    value = metavar(field) or "|".join(choices(field.annotation)) or ("N" if numeric else "TEXT")
    short = ["-w"] if name == "workspace" else []
    return click.option(*short, flag(name), name, metavar=value, multiple=is_list, help=text)


def options_of(*groups: type[Options], leave: Collection[str] = ()) -> Callable[[F], F]:
    """Give a command a flag for each field of these groups."""

    def decorate(function: F) -> F:
        fields = {name: field for group in groups for name, field in group.model_fields.items() if name not in leave}
        for name, field in reversed(fields.items()):
            function = _option(name, field)(function)
        return function

    return decorate


profile_option = click.option("--profile", metavar="FILE", help="A TOML file of options. Flags override it.")


def given(values: Mapping[str, Any]) -> dict[str, Any]:
    """The flags that were typed, ready for `Options.parse` or a spider."""
    return {
        name: list(value) if isinstance(value, tuple) else value
        for name, value in values.items()
        if value not in (None, ())
    }


def open_workspace(folder: str | None, database: str | None = None) -> "Workspace":
    """The named workspace, or else the current folder or the only workspace in it."""
    from dewdrop.store.workspace import Workspace

    if not folder:
        found = [Path()] if Workspace.exists(Path()) else list(filter(Workspace.exists, Path().glob("dewdrop-*")))
        if len(found) != 1:
            raise UsageError("Name the workspace with -w DIR.")
        folder = str(found[0])
    return Workspace(folder, database=database or "")
