"""No message that can reach a screen names a flag or a command."""

import ast
import re
from pathlib import Path

import pytest

import dewdrop
from dewdrop.web.wording import plainly

SOURCE = Path(dewdrop.__file__).parent
NEVER_SHOWN = (
    *("cli/", "demo", "options/", "web/wording", "web/server", "web/guards", "jobs/summary", "jobs/questions"),
    *("plan/toml", "store/location", "store/workspace", "sources/listings/cluster", "sources/listings/scrapyd"),
    *("sources/focus/score_exchange", "sources/dcbot"),
)
"""What only a terminal, or a server's administrator, is told."""
TERMINAL = re.compile(r"(?<!\S)--[a-z]|`dewdrop|the same command")


def messages(node):
    if isinstance(node, ast.JoinedStr):
        yield "".join(part.value if isinstance(part, ast.Constant) else "x" for part in node.values)
    elif isinstance(node, ast.Constant):
        yield str(node.value)
    elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
        for child in ast.iter_child_nodes(node):
            yield from messages(child)


def test_every_message_in_the_source_has_words_for_the_screens():
    left = []
    for path in SOURCE.rglob("*.py"):
        text = path.read_text(encoding="utf-8")
        if not path.relative_to(SOURCE).as_posix().startswith(NEVER_SHOWN) and re.search("--|`dewdrop|same com", text):
            left += [said for one in messages(ast.parse(text)) if " " in one and TERMINAL.search(said := plainly(one))]
    assert left == []


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("If it is yours, add --ignore-robots.", "If it is yours, tick “Ignore robots.txt”."),
        ("To obey it, add --no-ignore-robots.", "To obey it, untick “Ignore robots.txt”."),
        ("Add --refresh and --render always.", "Tick “Look for changes” and set “Run JavaScript” to “Always”."),
        ("If so, add --allow-host a.test:81.", "If so, add a.test:81 to “Other hosts to read”."),
        ("Install one, or name it with --browser.", "Install one."),
        ("See http://a.test/a--depth", "See http://a.test/a--depth"),
    ],
)
def test_advice_names_the_control(message, shown):
    assert plainly(message) == shown
