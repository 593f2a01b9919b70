"""The names in one record: the model's spans, tidied, with what their wording says of their kind."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from dewdrop.analysis.models import Kind, Span


class Mention(Struct, array_like=True):
    name: str
    count: int
    votes: list[float]
    """The evidence that it is a person, a place, an organisation, or none of them."""


def find_mentions(passages: Iterable[tuple[str, Sequence[Span]]], language: str, stated, accurate) -> list[Mention]:
    found: dict[str, Mention] = {}
    for text, spans in passages:
        for start, end, kind in spans:
            name = text[start:end].removeprefix("the ").removeprefix("The ").removesuffix("'s").strip()
            if kind != Kind.DATE and name:
                mention = found.setdefault(name, Mention(name, 0, [0.0] * 4))
                mention.count += 1
                mention.votes[kind] += 1
    return list(found.values())
