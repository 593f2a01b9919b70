"""Making crawled text safe for each kind of file, and figures fit to read."""

import re
from urllib.parse import quote, urlsplit

# What XML forbids, and the control characters that readers would turn into something else.
_UNWRITABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
_LANGUAGE = re.compile(r"([A-Za-z]{2,3})((?:-[A-Za-z0-9]{2,8})*)")
_WEB_ADDRESS = re.compile(r"https?://[^\s/?#]+\S*", re.I)
_LONE_PERCENT = re.compile(r"%(?![0-9A-Fa-f]{2})")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")


def printable(text: str) -> str:
    """Control characters become spaces, so that the words beside them stay apart."""
    return text if text.isprintable() else _UNWRITABLE.sub(" ", text)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def paragraphs(text: str) -> list[str]:
    return [line for line in map(one_line, text.split("\n")) if line]


def language_tag(written: str) -> str:
    """A well-formed tag, or nothing: one bad tag makes an RDF parser refuse the whole file."""
    match = _LANGUAGE.fullmatch(written.strip().replace("_", "-"))
    return match[1].lower() + match[2] if match else ""


def web_address(text: str) -> str:
    """The http or https address with every unsafe character escaped once, or nothing if it is not one."""
    if not _WEB_ADDRESS.fullmatch(text):
        return ""
    try:
        urlsplit(text)
    except ValueError:
        return ""
    return quote(_LONE_PERCENT.sub("%25", text), safe="%/?#:@!$&'()*+,;=[]", errors="replace")


def cell(text: str) -> str:
    """Text that no spreadsheet takes for a formula."""
    return "'" + text if _FORMULA.match(text) else text


def agreeing(number: int, singular: str, plural: str) -> str:
    """The words that agree with a number."""
    return singular if number == 1 else plural


def counted(number: int, noun: str, plural: str = "") -> str:
    """Such as "1 file" or "1,200 files". Give `plural` if it is not made with an s."""
    return f"{number:,} {agreeing(number, noun, plural or noun + 's')}"


def in_bytes(size: float) -> str:
    """A size as people write it."""
    for unit in ("bytes", "kB", "MB", "GB"):
        if size < 1000:
            return f"{size:.{size < 10 and unit != 'bytes':d}f} {unit}"
        size /= 1000
    return f"{size:,.1f} TB"


def unguarded(text: str) -> str:
    """A cell without the apostrophe that keeps it from being a formula."""
    return text[1:] if text[:1] == "'" and cell(text[1:]) == text else text
