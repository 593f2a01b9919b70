"""Words that a line's end has broken."""

import re

BREAK = "\x02"
"""Stands for a hyphen at the end of a line."""
COMMON = 2e-5  # Two words that are each this frequent, and make no known word together, are a compound.
MIN_PART = 3
_BROKEN = re.compile(rf"(?<![^\W\d])([^\W\d]*){BREAK}\s*(\w*)")
_NOTES = r"\d{1,3} ?[^\W\da-z].{0,3000}?[.\d]"  # From a note's number to the end of a note, or to a page's number.
_INTERRUPTED = re.compile(rf"(?<![^\W\d])([^\W\d]+){BREAK}\s*({_NOTES})\r?\n([a-z]+) ?", re.S)


def mark_breaks(text: str) -> str:
    return re.sub(r"(?<=[^\W\d])-\r?\n(?=\w)", BREAK, text)


def mend(text: str) -> str:
    """Joins "cata-" and "logue", but leaves its hyphen to "Anglo-Saxon" and to "well-known"."""
    if BREAK not in text:
        return text
    from wordfreq import get_frequency_dict

    written, english = set(re.findall(r"[\w-]+", text.lower())), get_frequency_dict("en", "small")

    def reunited(match: re.Match[str]) -> str:
        """At the foot of a column, the notes stand between a word's halves."""
        first, notes, rest = match.groups()
        is_word = (whole := (first + rest).lower()) in written or whole in english
        return f"{first}{rest}\n{notes}\n" if is_word else match[0]

    def joined(match: re.Match[str]) -> str:
        first, second = match.groups()
        whole = (first + second).lower()
        if second[:1].isdigit() or (second[:1].isupper() and not first.isupper()):
            is_compound = whole not in written
        elif whole in written or whole in english:
            is_compound = f"{first}-{second}".lower() in written and whole not in written
        else:
            parts = (len(part) >= MIN_PART and english.get(part.lower(), 0) > COMMON for part in (first, second))
            is_compound = f"{first}-{second}".lower() in written or all(parts)
        return f"{first}-{second}" if is_compound else first + second

    return _BROKEN.sub(joined, _INTERRUPTED.sub(reunited, text))
