"""A record's people, places and organisations, in the light of the whole site."""

from collections.abc import Mapping, Sequence

from dewdrop.analysis.mentions import Mention
from dewdrop.analysis.models import Kind


def key_of(name: str) -> str:
    return name.casefold()


def ballot(mention: Mention) -> list[int]:
    return [round(10 * vote) for vote in mention.votes]


def settle(mentions: Sequence[Mention], votes: Mapping[str, Sequence[int]]) -> list[tuple[str, Kind]]:
    found = []
    for mention in sorted(mentions, key=lambda mention: -mention.count):
        site = votes[key_of(mention.name)]
        if (kind := Kind(site.index(max(site)))) != Kind.OTHER:
            found.append((mention.name, kind))
    return found
