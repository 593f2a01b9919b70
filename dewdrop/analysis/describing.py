"""Chooses each record's names, keywords and synonyms, using counts from the whole site."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct, field

from dewdrop.analysis import keywords, languages
from dewdrop.analysis.confidence import LEAST_SHOWN, confidence, threshold
from dewdrop.analysis.models import NameType
from dewdrop.analysis.names import NameVerdict, Register, merge_names
from dewdrop.analysis.reading import Reading
from dewdrop.analysis.synonyms import find_synonyms
from dewdrop.model import Analysis, Entities, SuggestedName

_GROUPS = {NameType.PERSON: "people", NameType.PLACE: "places", NameType.ORGANISATION: "organisations"}
MIN_UNKNOWN_USES = 3  # A word in no dictionary that a record has less often may be a misprint.


class SiteFacts(Struct):
    """The part of `WordCounts` that concerns some records, small enough to send to a worker."""

    records: int
    spread: dict[str, int]
    names: dict[str, NameVerdict]
    is_accurate: bool = False


class WordCounts(Struct):
    """A site's words and names, counted in whole numbers so that the order of records makes no difference."""

    records: int = 0
    spread: Counter[str] = field(default_factory=Counter)
    """How many records hold each word."""
    uses: Counter[str] = field(default_factory=Counter)
    capitalised: dict[str, str] = {}
    """The spelling of each word that no record has in lower case."""
    names: Register = field(default_factory=Register)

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
                self.uses[key] += round(100 * term.count * term.weight)
        self.names.add(reading.mentions)

    def keywords(self) -> list[str]:
        ranked = sorted(self.uses, key=lambda key: (-self.uses[key], key))
        return [self.capitalised.get(key, key) for key in ranked[: keywords.KEYWORDS]]

    def about(self, readings: Sequence[Reading]) -> SiteFacts:
        """It also corrects the readings' names by the gazetteer."""
        spread = {term.key: self.spread[term.key] for reading in readings for term in reading.terms}
        for reading in readings:
            reading.mentions = self.names.corrected(reading.mentions, reading.prose)
        mentions = (mention for reading in readings for mention in reading.mentions)
        verdicts = self.names.verdicts(mentions, lambda word: word in self.spread and word not in self.capitalised)
        return SiteFacts(self.records, spread, verdicts)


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


def describe(readings: Sequence[Reading], site: SiteFacts, with_synonyms: bool) -> list[Analysis]:
    return [_describe(reading, site, with_synonyms) for reading in readings]


def _describe(reading: Reading, site: SiteFacts, with_synonyms: bool) -> Analysis:
    language = languages.primary(reading.language)
    is_english = language == "en"
    found = merge_names(reading.mentions, site.names)
    chosen = keywords.choose(reading.terms, site.spread, site.records)
    analysis = bare(reading)
    # The weights are for spaCy's model. The transformer has dropped what it doubts already.
    floor = threshold() * (site.is_accurate and is_english)
    rated = (
        SuggestedName(name.name, _GROUPS[name.kind], max(floor, confidence(name, seen, language)))
        for name, seen in found
    )
    analysis.suggestions = [one for one in rated if one.confidence >= LEAST_SHOWN]
    people, places, organisations = (
        [one.name for one in analysis.suggestions if one.group == group and one.confidence >= threshold()]
        for group in _GROUPS.values()
    )
    analysis.entities = Entities(people, places, organisations, list(reading.dates))
    analysis.iso_dates = {wording: iso for wording, iso in reading.dates.items() if iso}
    analysis.keywords = [term.word for term in chosen]
    if with_synonyms and is_english:
        # "Brown" in a name is no colour.
        in_names = {word.lower() for name, _ in found for word in name.name.split()}
        plain = [term.word for term in chosen if term.word.islower() and term.word not in in_names]
        analysis.synonyms = find_synonyms(plain, analysis.text, [term.key for term in reading.terms])
    return analysis
