"""The words of a file of captions: WebVTT, SubRip or TTML."""

import re
from html import unescape
from itertools import groupby

from dewdrop.extract.strings import tidy

_CUE = re.compile(r"-->[^\n]{0,200}\n((?:[^\n]*\S[^\n]*(?:\n|$))+)")
_PARAGRAPH_END = re.compile(r"</(?:\w+:)?p>")
_TTML = re.compile(r"<(?:\w+:)?tt[\s>]")
_BREAK = re.compile(r"<(?:\w+:)?br\b[^<>]*>")
_MARKUP = re.compile(r"<[^<>]*>|\{\\[^{}]*\}")
_SENTENCE_END = re.compile(r"(?<=[.?!。])\n")


def spoken_text(text: str) -> str:
    """One line for each run of cues that ends a sentence. Empty if the text is no captions."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if _TTML.search(text[:1000]):
        cues = _PARAGRAPH_END.split(re.split(r"<(?:\w+:)?body\b[^<>]*>", text)[-1])
    else:
        cues = _CUE.findall(text)
    lines = (tidy(unescape(line)) for cue in cues for line in _MARKUP.sub("", _BREAK.sub("\n", cue)).split("\n"))
    # Rolling captions repeat each line in the next cue.
    once = "\n".join(line for line, _ in groupby(filter(None, lines)))
    return "\n".join(map(tidy, _SENTENCE_END.split(once)))
