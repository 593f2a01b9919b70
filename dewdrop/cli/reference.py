"""Writes docs/reference.md from the commands' own help: `python -m dewdrop.cli.reference > docs/reference.md`."""

import inspect
from collections import Counter

import click

from dewdrop.cli.main import dewdrop

INTRODUCTION = """# Command reference

This page is made from the commands' help, by `python -m dewdrop.cli.reference > docs/reference.md`.
An option is also a spider argument (`-a max_pages=50`) and a line of a [profile](crawling.md#profiles).
One that is remembered is a [setting](crawling.md#settings).
"""
SHARED_BY = 3  # An option of so many commands is described once, at the top.

Row = tuple[str, str]


def _table(rows: list[Row]) -> str:
    cells = ((part.replace("|", r"\|") for part in row) for row in rows)
    return "| Option | Meaning |\n|---|---|\n" + "".join(f"| `{name}` | {text} |\n" for name, text in cells)


def reference() -> str:
    root = click.Context(dewdrop, info_name="dewdrop")
    commands = {name: command for name in dewdrop.list_commands(root) if (command := dewdrop.get_command(root, name))}
    rows = {
        name: [
            row
            for option in command.params
            if isinstance(option, click.Option) and (row := option.get_help_record(root))
        ]
        for name, command in commands.items()
    }
    shared = [row for row, uses in Counter(row for own in rows.values() for row in own).items() if uses >= SHARED_BY]
    parts = [INTRODUCTION, "## Shared options\n", _table(shared)]
    for name, command in commands.items():
        usage = " ".join(["dewdrop", name, *command.collect_usage_pieces(click.Context(command))])
        parts += [f"## {name}\n", f"    {usage}\n", inspect.cleandoc(command.help or "").replace("\b\n", "") + "\n"]
        if own := [row for row in rows[name] if row not in shared]:
            parts.append(_table(own))
        if common := [
            next(word for word in row[0].split() if word.startswith("--")) for row in rows[name] if row in shared
        ]:
            parts.append("Shared options: " + ", ".join(f"`{flag}`" for flag in common) + ".\n")
    return "\n".join(parts)


if __name__ == "__main__":
    print(reference(), end="")
