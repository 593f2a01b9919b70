"""Chooses each record's names, keywords and synonyms, using counts from the whole site."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from dewdrop.analysis import keywords, languages
from dewdrop.analysis.confidence import threshold
from dewdrop.analysis.models import NameType
from dewdrop.analysis.names import NameVerdict, Register, merge_names
from dewdrop.analysis.reading import Reading
from dewdrop.analysis.synonyms import find_synonyms
from dewdrop.model import Analysis, Entities, SuggestedName

_GROUPS = {NameType.PERSON: "people", NameType.PLACE: "places", NameType.ORGANISATION: "organisations"}
MIN_UNKNOWN_USES = 3  # A word in no dictionary that a record has less often may be a misprint.


class SiteFacts(Struct):
    """The part of `WordCounts` that concerns one record. It seldom changes when other records do."""

    weights: list[int]
    """Of each of its terms."""
    names: dict[str, NameVerdict]


class WordCounts:
    """A site's words and names, counted in whole numbers so that the order of records makes no difference."""

    def __init__(self) -> None:
        self.records = 0
        self.spread: Counter[str] = Counter()
        """How many records hold each word."""
        self.uses: Counter[str] = Counter()
        self.capitalised: dict[str, str] = {}
        """The spelling of each word that no record has in lower case."""
        self.names = Register(lambda word: word in self.spread and word not in self.capitalised)

    def add(self, reading: Reading) -> None:
        self.records += 1
        for term in reading.terms:
            key = term.key
            if term.word == key:
                self.capitalised.pop(key, None)
            elif key not in self.spread or key in self.capitalised:
                self.capitalised[key] = max(term.word, self.capitalised.get(key, ""))
            self.spread[key] += 1
            if term.known or term.count >= MIN_UNKNOWN_USES:
                self.uses[key] += term.count
        self.names.add(reading.mentions)

    def keywords(self) -> list[str]:
        ranked = sorted(self.uses, key=lambda key: (-self.uses[key], key))
        return [self.capitalised.get(key, key) for key in ranked[: keywords.KEYWORDS]]

    def about(self, reading: Reading) -> SiteFacts:
        """It also corrects the reading's names by the gazetteer."""
        reading.mentions = self.names.corrected(reading.mentions, reading.prose)
        weights = [keywords.weight_of(term, self.spread[term.key], self.records) for term in reading.terms]
        return SiteFacts(weights, self.names.verdicts(reading.mentions))


def bare(reading: Reading) -> Analysis:
    """An analysis with no names or keywords."""
    content = reading.content
    return Analysis(
        content.title,
        content.text,
        reading.language,
        content.rows,
        similar_to=content.copy_of,
        kind=content.kind,
        fields=content.fields,
        files=content.files,
        part_of=content.part_of,
        within=content.within,
        players=content.players,
        left_out=content.left_out,
        address=content.address,
        authorities=content.authorities,
    )


def describe(records: Sequence[tuple[Reading, SiteFacts]], with_synonyms: bool) -> list[Analysis]:
    return [_describe(reading, site, with_synonyms) for reading, site in records]


def _describe(reading: Reading, site: SiteFacts, with_synonyms: bool) -> Analysis:
    found = merge_names(reading.mentions, site.names)
    chosen = keywords.choose(reading.terms, site.weights)
    analysis = bare(reading)
    analysis.suggestions = [SuggestedName(name.name, _GROUPS[name.kind], name.confidence) for name in found]
    people, places, organisations = (
        [one.name for one in analysis.suggestions if one.group == group and one.confidence >= threshold()]
        for group in _GROUPS.values()
    )
    analysis.entities = Entities(people, places, organisations, list(reading.dates))
    analysis.iso_dates = {wording: iso for wording, iso in reading.dates.items() if iso}
    analysis.keywords = [term.word for term in chosen]
    if with_synonyms and languages.primary(reading.language) == "en":
        # "Brown" in a name is no colour.
        in_names = {word.lower() for name in found for word in name.name.split()}
        plain = [term.word for term in chosen if term.word.islower() and term.word not in in_names]
        analysis.synonyms = find_synonyms(plain, analysis.text, [term.key for term in reading.terms])
    return analysis
