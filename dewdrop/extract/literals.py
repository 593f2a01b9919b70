"""The strings and numbers in a script or in JSON, each with the name that it is given."""

import re
from collections.abc import Iterator

JOINED = "+"
"""It ends the name of a value that the script joins to something unknown."""
MAX_LENGTH = 5000  # Of a string. A longer one is data, and a script that doubles one must not fill the memory.

_TOKEN = re.compile(
    r"""(?<![:\\])//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|`(?:[^`\\]|\\.)*+`?"""
    r"|[\w$]+(?:\.[\w$]+)*|[^\s\w]",
    re.S,
)
_ESCAPE = re.compile(r"\\(?:u([0-9a-cA-Ce-fE-F][0-9a-fA-F]{3})|x([0-9a-fA-F]{2})|(.))", re.S)
_INSERTION = re.compile(r"\$\{\s*([^{}]*?)\s*\}")


def _unescaped(match: re.Match[str]) -> str:
    return chr(int(match[1] or match[2], 16)) if not match[3] else " " if match[3] in "nrt" else match[3]


def _is_literal(token: str) -> bool:
    return token[0] in "\"'`" or token.isdecimal()


def _value(token: str, known: dict[str, str]) -> str | None:
    if token[0] not in "\"'`":
        return token if token.isdecimal() else known.get(token)
    text = _ESCAPE.sub(_unescaped, token[1:-1])
    if token[0] == "`":
        names = _INSERTION.findall(text)
        return _INSERTION.sub(lambda name: known[name[1]], text) if all(name in known for name in names) else None
    return text


def literals(code: str) -> Iterator[tuple[str, str]]:
    """A list's members have the list's name, and a call's arguments are `name(1)`, `name(2)` and so on.

    Values that are joined with `+` are given as one, if all of them are known.
    """
    tokens = [token for token in _TOKEN.findall(code) if token[:2] not in ("//", "/*")] + [";", ";"]
    known: dict[str, str] = {}
    outer: list[tuple[str, int]] = []
    name, argument, at = "", 0, 0
    while at < len(tokens) - 2:
        token, before, after = tokens[at], tokens[at - 1], tokens[at + 1]
        is_word = _is_literal(token) or token[0].isalpha() or token[0] in "_$"
        if is_word and (after == "=" or (after == ":" and before != "?")):
            name, argument = token.strip("\"'").rpartition(".")[2], 0
        elif token in ("(", "[", "{"):
            outer.append((name, argument))
            if token == "(":
                name, argument = before.rpartition(".")[2], 1
            elif token == "[" and argument:
                name, argument = f"{name}({argument})", 0
        elif token in (")", "]", "}") and outer:
            name, argument = outer.pop()
        elif token == "," and argument:
            argument += 1
        elif is_word and after != "(":
            start = at
            while tokens[at + 1] == "+" and at + 4 < len(tokens) and tokens[at + 2] not in ("(", "[", "="):
                at += 2
            terms = tokens[start : at + 1 : 2]
            values = [_value(term, known) for term in terms]
            label = f"{name}({argument})" if argument else name
            is_open = "+" in (before, tokens[at + 1]) or (before == "=" and tokens[start - 2] == "+")
            if is_open or None in values or sum(len(value or "") for value in values) > MAX_LENGTH:
                yield from (
                    (label + JOINED, one) for term, one in zip(terms, values, strict=True) if one and _is_literal(term)
                )
            elif len(terms) > 1 or _is_literal(token):
                yield label, (joined := "".join(filter(None, values)))
                if before == "=":
                    known[name] = joined
            if tokens[at + 1] == "(":
                continue
        at += 1
