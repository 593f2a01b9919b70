"""Takes a corrected title or value, or a dropped name, out of everything that Dewdrop derives from a record."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from urllib.parse import quote, unquote

from msgspec import structs
from rapidfuzz import fuzz, process

from dewdrop.analysis.friendly import additions, friendly_path, friendly_title, slug_words
from dewdrop.metadata.labels import label_key
from dewdrop.metadata.stated import group_of, letters, meaning
from dewdrop.model import Entities, Meta, Record, StatedField

DISTINCTIVE_WORDS = 2  # A shorter title, such as "Mill", is also an ordinary word of the text.
MISSPELLING = 80  # The similarity from which an old word is only a slip for a new one.
_NAMING = ("creator", "contributor", "subject", "coverage", "spatial", "publisher")


def _name_key(name: str) -> frozenset[str]:
    """The same for "Hall, Ann, 1850–1920" and "Ann Hall"."""
    words = slug_words(name)
    return frozenset(word for word in words if not word.isdigit()) or frozenset(words)


def retitle(record: Record, old: str, heading: str) -> None:
    """`record.title` is the new title. The page's `heading` may be the old one with the site's name added."""
    if old in ("", record.title):
        return
    olds = [heading, old] if old in heading and heading != record.title else [old]
    either = "|".join(map(re.escape, olds))
    is_distinctive = len(old.split()) >= DISTINCTIVE_WORDS and old not in record.title
    pattern = re.compile(rf"(?<!\w)(?:{either})(?!\w)" if is_distinctive else rf"(?:^|(?<=: ))(?:{either})$", re.M)

    def reworded(text: str) -> str:
        return pattern.sub(lambda _: record.title, text)

    record.retitled_text = reworded(record.shown_text)
    record.fields = [
        structs.replace(one, value=reworded(one.value)) if is_distinctive or one.term not in _NAMING else one
        for one in record.fields
    ]
    record.metadata = [
        structs.replace(meta, value=record.title if is_title and old in meta.value else reworded(meta.value))
        for meta in record.metadata
        for is_title in [meta.name.lower().endswith("title")]
    ]
    record.retracted = record.retracted + [old] * is_distinctive
    forget_words(record, [old])


def revalue(record: Record, before: Sequence[StatedField]) -> None:
    """`record.fields` are the corrected ones. The lines and tags that stated what they replace follow them."""
    now = {one.value for one in record.fields}
    wrong = [one for one in before if one.term != "title" and one.value not in now]
    labels = {label_key(one.label) for one in wrong}
    groups, spellings = {group_of(one.term) for one in wrong} - {""}, {letters(one.value) for one in wrong}
    right: dict[str, list[str]] = defaultdict(list)
    for one in record.fields:
        right[label_key(one.label)].append(one.value)

    def reworded(line: str) -> str:
        label, colon, _ = line.partition(": ")
        if colon and label_key(label) in labels:
            return f"{label}: {'; '.join(right[label_key(label)])}" if right[label_key(label)] else ""
        was = next((one for one in wrong if one.value == line), None)
        return "; ".join(right[label_key(was.label)]) if was else line

    def is_wrong(meta: Meta) -> bool:
        is_stating = label_key(meta.name) in labels or group_of(meaning(meta)[1]) in groups
        return is_stating or (meta.source != "row" and letters(meta.value) in spellings)

    if wrong:
        record.retitled_text = "\n".join(filter(None, map(reworded, record.shown_text.split("\n")))) or record.title
        stale = {meta.name: meta for meta in record.metadata if is_wrong(meta)}
        record.metadata = [meta for meta in record.metadata if not is_wrong(meta)] + [
            structs.replace(meta, value=value) for name, meta in stale.items() for value in right[label_key(name)]
        ]
        if any(one.value in record.friendly_title.removeprefix(record.title) for one in wrong):
            record.friendly_title = friendly_title(record.title, additions(record.title, record.fields))
        forget_words(record, [one.value for one in wrong])


def forget_words(record: Record, texts: Iterable[str]) -> None:
    """Take out of the names, dates and keywords each word of these that the record no longer has."""
    if lost := {word for text in texts for word in slug_words(text)}:
        lost -= set(slug_words(" ".join([record.title, record.shown_text, *(one.value for one in record.fields)])))
        record.entities = Entities(*(_without(listed, lost) for listed in structs.astuple(record.entities)))
        record.iso_dates = {date: iso for date, iso in record.iso_dates.items() if date in record.entities.dates}
        record.confidence = {name: record.confidence[name] for name in _without(record.confidence, lost)}
        record.same_as = {name: record.same_as[name] for name in _without(record.same_as, lost)}
        _drop_words(record, lost)


def _without(values: Iterable[str], words: Collection[str]) -> list[str]:
    return [value for value in values if not any(word in words for word in slug_words(value))]


def _drop_words(record: Record, words: Collection[str]) -> None:
    keywords = _without(record.keywords, words)
    # There is no telling which keyword a synonym came from.
    record.synonyms = record.synonyms if keywords == record.keywords else []
    record.keywords, record.site_keywords = keywords, _without(record.site_keywords, words)


def drop_suggestions(record: Record, names: list[str], is_retitled: bool) -> None:
    keys = list(map(_name_key, names))

    def is_dropped(name: str) -> bool:
        """Another analysis may find the same name in a shorter or a longer form."""
        key = _name_key(name)
        return any(key == one or (len(one) > 1 and (key < one or one < key)) for one in keys)

    people, places, organisations, dates = structs.astuple(record.entities)
    kept = [[name for name in some if not is_dropped(name)] for some in (people, places, organisations)]
    record.entities = Entities(*(*kept, [date for date in dates if date not in names]))
    record.iso_dates = {date: iso for date, iso in record.iso_dates.items() if date not in names}
    if record.friendly_title and (is_retitled or any(name in record.friendly_title for name in names)):
        record.friendly_title = record.title


def drop_names(record: Record, names: list[str]) -> None:
    """The page's own text stays as it is: only what names the record's people, places and subjects changes."""
    keys = set(map(_name_key, names))
    unstated = {one.value for one in record.fields if one.term in _NAMING and _name_key(one.value) in keys}
    record.fields = [one for one in record.fields if one.term not in _NAMING or one.value not in unstated]
    record.metadata = [meta for meta in record.metadata if meta.value not in unstated]
    record.retracted = [*record.retracted, *names, *unstated]
    _drop_words(record, {word for key in keys for word in key} - set(slug_words(record.title)))
    listed = {*record.values(*_NAMING), *(name for some in structs.astuple(record.entities) for name in some)}
    record.confidence = {name: value for name, value in record.confidence.items() if name in listed}
    record.same_as = {name: uri for name, uri in record.same_as.items() if name in listed}


def rename(record: Record, base_url: str, is_retitled: bool) -> None:
    """A rule that redirects the old address spells it out, so there is one only if that gives nothing away."""
    secret = {word for name in record.retracted for word in slug_words(name)} - set(slug_words(record.title))
    if secret.intersection(slug_words(record.friendly_title)):
        record.friendly_title = record.title
    old_words = slug_words(unquote(record.friendly_url.rpartition("/")[2]))
    if not record.friendly_url or not (is_retitled or secret.intersection(old_words)):
        return
    old, record.friendly_url = record.friendly_url, base_url + quote(friendly_path(record.number, record.title, []))
    titled = slug_words(record.title)
    public = {
        "record",
        *titled,
        *slug_words(" ".join([record.shown_text, *(one.value for one in record.fields)])),
    } - secret
    if old != record.friendly_url and all(
        word in public or process.extractOne(word, titled, scorer=fuzz.ratio, score_cutoff=MISSPELLING)
        for word in old_words
    ):
        record.former_url = old
