"""Decides each name's type and confidence from all the records that have it, and merges the forms of one name."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import combinations
from statistics import fmean
from typing import NamedTuple
from zlib import crc32

import regex
from msgspec import Struct

from dewdrop.analysis import confidence
from dewdrop.analysis.confidence import LEAST_SHOWN, Clues, log_odds
from dewdrop.analysis.judge import Excerpt, Judgement
from dewdrop.analysis.mentions import Mention, certain
from dewdrop.analysis.models import PUBLISHED, NameType
from dewdrop.analysis.name_words import RANKS
from dewdrop.extract.strings import folded

SURENESS_POWER = 3  # A record that shows what a word is, or is not, outweighs several that leave it in doubt.
MAX_EXCERPTS = 3  # Of one name, each from another record.
LEAST_DOUBT = 0.06
"""A name whose chance is nearer than this to 0 or 1 is judged only when the user asks for accuracy."""
FIRST_JUDGEMENTS, MENTIONS_A_JUDGEMENT, RECORDS_A_JUDGEMENT = 400, 10, 5
"""The judge's allowance, which grows as the rest of analysis does and stays at about a third of its cost."""
STEPS = 20  # Confidence moves in twentieths, so that a new record seldom changes what the others say.
BEYOND_DOUBT = 0.8  # A place or body as likely as this is not merged into a person of the same name.
MAX_NAMESAKES = 50
"""A surname that more of a record's people share than this is not looked into."""

_FORMAL = {
    NameType.PLACE: ("river {}", "{} river"),
    NameType.ORGANISATION: ("{} ltd", "{} limited", "{} inc", "{} plc", "{} company", "{} corporation", "{} gmbh"),
}
"""The longer forms that a name is merged with."""
MAX_SCANNED = 200_000  # Characters of a record in which the gazetteer's names are looked for.
_CAPITALISED_RUN = regex.compile(r"\b\p{Lu}[\w.-]*+(?: (?:\p{Ll}{2,3} )?\p{Lu}[\w.-]*+){1,7}")
_WORD = re.compile(r"[^\W_]+")


class NameVerdict(NamedTuple):
    name: str
    kind: NameType
    confidence: float


class _Entry(Struct, gc=False):
    """What all the records say of one name. Its sums are whole numbers, so that their order makes no difference."""

    spelling: str
    chances: tuple[int, ...] = (0, 0, 0)
    weight: int = 0
    records: int = 0
    excerpts: tuple[Excerpt, ...] = ()

    @property
    def means(self) -> list[float]:
        return [total / self.weight / 100 for total in self.chances]

    @property
    def shown(self) -> tuple[Excerpt, ...]:
        """What the judge reads of it, if it does: more of a name that more records have."""
        return self.excerpts[: self.records.bit_length()]


@lru_cache(maxsize=20_000)
def key_of(name: str) -> str:
    """The same whatever the capitals, accents and punctuation."""
    plain = folded(name).replace("&", " and ")
    return " ".join(_WORD.findall(plain if " " in plain else plain.replace(".", "")))


def _is_short_for(short: Sequence[str], full: Sequence[str]) -> bool:
    """Whether its words, or initials for them, come in the same order in the full name."""
    remaining = iter(full)
    return all(any(word in (other, other[0]) for other in remaining) for word in short)


def _order(excerpt: Excerpt) -> tuple[int, Excerpt]:
    """As good as at random, but the same in every run."""
    return crc32("".join(excerpt).encode(errors="replace")), excerpt


def _judges_clues(judgements: Sequence[Judgement]) -> Clues:
    whole = fmean(one.whole for one in judgements)
    clues = {"judge whole": whole, "judge whole, odds": log_odds(whole)}
    for kind in (*PUBLISHED, NameType.OTHER):
        chance, label = fmean(one.chances[kind] for one in judgements), f"judge {kind.name.lower()}"
        clues |= {label: chance, f"{label}, odds": log_odds(chance), f"{label} and whole": chance * whole}
    return clues


class Register:
    """Every name on a site. Add all the records, then the judgements of `questions`, and only then ask for verdicts."""

    def __init__(self, is_plain_word: Callable[[str], bool]) -> None:
        self._is_plain_word = is_plain_word
        """Whether the site also writes a word in lower case."""
        self._entries: dict[str, _Entry] = {}
        self._stated: dict[str, NameType] = {}
        """The gazetteer."""
        self._records = self._mentions = 0
        self._verdicts: dict[str, NameVerdict] = {}
        self.judgements: dict[Excerpt, Judgement] = {}

    def add(self, mentions: Iterable[Mention]) -> None:
        self._records += 1
        for mention in mentions:
            if key := key_of(mention.name):
                entry = self._entries.get(key) or self._entries.setdefault(key, _Entry(mention.name))
                # The greatest has the fewest capitals and the most accents, whichever record came first.
                entry.spelling = max(entry.spelling, mention.name)
                weight = max(*mention.chances, 100 - sum(mention.chances)) ** SURENESS_POWER
                entry.chances = tuple(
                    old + weight * new for old, new in zip(entry.chances, mention.chances, strict=True)
                )
                entry.weight += weight
                entry.records += 1
                if mention.stated is not None:
                    self._stated[key] = min(mention.stated, self._stated.get(key, mention.stated))
                if mention.excerpt:
                    self._mentions += mention.count
                    entry.excerpts = tuple(sorted({*entry.excerpts, mention.excerpt}, key=_order)[:MAX_EXCERPTS])

    def questions(self, is_accurate: bool) -> Iterator[Excerpt]:
        """What to show the judge: the names most in doubt and in most records, as far as its allowance goes."""
        worth = {}
        for key, entry in self._entries.items():
            doubt = min(max(entry.means), 1 - max(entry.means))
            if entry.excerpts and not self._is_settled(key) and (is_accurate or doubt >= LEAST_DOUBT):
                worth[key] = doubt * entry.records / len(entry.shown)
        allowance = FIRST_JUDGEMENTS + self._mentions // MENTIONS_A_JUDGEMENT + self._records // RECORDS_A_JUDGEMENT
        for key in sorted(worth, key=lambda key: (-worth[key], key)):
            allowance -= len(excerpts := self._entries[key].shown)
            if allowance < 0 and not is_accurate:
                return
            yield from excerpts

    def _is_settled(self, key: str) -> bool:
        """The site's cataloguers have given this very name. One word may still be both a person and a place."""
        return " " in key and key in self._stated

    @cached_property
    def _people(self) -> dict[str, list[str]]:
        """Full names, by surname."""
        people = defaultdict(list)
        for key, entry in self._entries.items():
            if " " in key and entry.means[NameType.PERSON] >= LEAST_SHOWN:
                people[key.rpartition(" ")[2]].append(key)
        return dict(people)

    def corrected(self, mentions: list[Mention], text: str) -> list[Mention]:
        """With the gazetteer's full names that the model missed, and without its spans that cut or overran one."""
        known, added = {key_of(mention.name) for mention in mentions}, list[Mention]()
        for run in _CAPITALISED_RUN.findall(text[:MAX_SCANNED]) if self._stated else ():
            words = run.split()
            for start, end in combinations(range(len(words) + 1), 2):
                key = key_of(" ".join(words[start:end])) if end - start > 1 else ""
                if key in self._stated and key not in known:
                    known.add(key)
                    added.append(Mention(self._entries[key].spelling, 1, certain(self._stated[key])))
        names = [f" {key_of(mention.name)} " for mention in added]
        people = [f" {key} " for key in known if " " in key and self._stated.get(key) == NameType.PERSON]

        def is_misread(mention: Mention) -> bool:
            own = f" {key_of(mention.name)} "
            # A title or an affiliation that runs on from a creator's name, as in "Ann Hall Interview".
            rests = [own.replace(name, " ").split() for name in people if name in own and name != own]
            is_person = mention.chances[NameType.PERSON] == max(mention.chances)
            if any(rest[1:] or (is_person and mention.stated is None) for rest in rests):
                return True
            is_cut = mention.count == 1 and any(own in name or name in own for name in names)
            return is_cut and own[1:-1] not in self._stated

        return [mention for mention in mentions if not is_misread(mention)] + added

    def clues(self, key: str) -> tuple[str, Clues]:
        """Which regression decides a name, and its clues."""
        entry = self._entries[key]
        is_plain = self._is_plain_word
        clues = {
            f"{kind.name.lower()}, odds": log_odds(chance) for kind, chance in zip(PUBLISHED, entry.means, strict=True)
        } | {
            "bias": 1,
            "several records": entry.records > 1,
            "also plain words": all(is_plain(word) or is_plain(word.removesuffix("s")) for word in key.split()),
            "surname": key in self._people,
        }
        judged = [self.judgements[excerpt] for excerpt in entry.shown if excerpt in self.judgements]
        if judged:
            return "site, judged", clues | _judges_clues(judged)
        return "site" if entry.excerpts else "site, foreign", clues

    def verdicts(self, mentions: Iterable[Mention]) -> dict[str, NameVerdict]:
        """The site's verdict on each name, by `key_of`."""
        keys = {key_of(mention.name) for mention in mentions} & self._entries.keys()
        self._verdicts |= {key: self._verdict(key) for key in keys if key not in self._verdicts}
        return {key: self._verdicts[key] for key in keys}

    def _verdict(self, key: str) -> NameVerdict:
        chances, words = confidence.chances(*self.clues(key)), key.split()
        kind = self._stated[key] if self._is_settled(key) else NameType(chances.index(max(chances)))
        # That cataloguers have given this very name halves the doubt.
        chance = (1 + chances[kind]) / 2 if self._stated.get(key) == kind else chances[kind]
        namesakes = self._people.get(words[-1], []) if kind == NameType.PERSON and words[2:] else []
        # Two initials or more, as in "J. M. W. Turner", are enough to say who is meant if only one person fits.
        if all(len(word) == 1 for word in words[:-1]) and len(namesakes) <= MAX_NAMESAKES:
            fuller = [full for full in namesakes if full != key and [w[0] for w in full.split()[:-1]] == words[:-1]]
            if len(fuller) == 1:
                return self._verdict(fuller[0])
        return NameVerdict(self._entries[key].spelling, kind, math.floor(chance * STEPS) / STEPS)


def merge_names(mentions: Sequence[Mention], verdicts: Mapping[str, NameVerdict]) -> list[NameVerdict]:
    """A record's names, each once and in its fullest form. The most mentioned are first."""
    names: dict[str, NameVerdict] = {}
    counts: Counter[str] = Counter()
    for mention in mentions:
        verdict = verdicts.get(key_of(mention.name))
        if verdict and mention.stated is not None:
            verdict = verdict._replace(kind=verdict.kind if " " in mention.name else mention.stated, confidence=1.0)
        if verdict and verdict.confidence >= LEAST_SHOWN:
            key = key_of(verdict.name)
            names[key] = max(verdict, names.get(key, verdict), key=lambda one: one.confidence)
            counts[key] += mention.count

    people: dict[str, list[str]] = defaultdict(list)
    for key in sorted(names, key=lambda key: (-len(key), key)):
        words, (_, kind, chance) = key.split(), names[key]
        fuller = [form.format(key) for form in _FORMAL.get(kind, ())]
        fuller = [full for full in fuller if full in counts and names[full].kind == kind]
        rest = words[1:] if words[0] in RANKS and words[1:] else words
        if not fuller and (kind == NameType.PERSON or chance < BEYOND_DOUBT) and len(people[rest[-1]]) <= MAX_NAMESAKES:
            fuller = [full for full in people[rest[-1]] if _is_short_for(rest, full.split())]
            # Victoria may be a place beside Victoria Hall.
            fuller = [full for full in fuller if kind != NameType.PLACE or full.endswith(f" {key}")]
        # A doubtful long form may be a misreading, and must not take a sure name with it.
        if fuller := [full for full in fuller if names[full].confidence >= min(chance, confidence.threshold())]:
            counts[max(fuller, key=counts.__getitem__)] += counts.pop(key)
        elif kind == NameType.PERSON and words[1:]:
            for word in {words[0], words[-1]}:
                people[word].append(key)
    return [names[key] for key, _ in counts.most_common()]
