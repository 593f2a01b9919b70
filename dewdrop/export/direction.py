"""Which way a text runs."""

import regex

_RIGHT_TO_LEFT, _LEFT_TO_RIGHT = regex.compile(r"[\p{bc=R}\p{bc=AL}]"), regex.compile(r"\p{bc=L}")
SAMPLE = 4000  # Characters.


def direction_of(text: str) -> str:
    """HTML's `dir`, by most of its letters. A browser goes by the first, which may belong to a foreign name."""
    text = text[:SAMPLE]
    leftward = 0 if text.isascii() else len(_RIGHT_TO_LEFT.findall(text))
    if not leftward:
        return "auto"
    return "rtl" if leftward > len(_LEFT_TO_RIGHT.findall(text)) else "ltr"
