"""Tells whether a statement of rights names one standard licence, and says nothing else."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache

from dewdrop.metadata.stated import letters
from dewdrop.model import StatedField

RIGHTS_TERMS = ("rights", "license")
CREDIT = "credit"
"""What an owner maps a statement to that only gives credit, and so stands in no licence's way."""

_CC, _RS = "http://creativecommons.org/", "http://rightsstatements.org/vocab/"
_CODES = ("by", "by-sa", "by-nd", "by-nc", "by-nc-sa", "by-nc-nd")
_STATEMENTS = {
    "InC": "In Copyright",
    "InC-OW-EU": "In Copyright - EU Orphan Work",
    "InC-EDU": "In Copyright - Educational Use Permitted",
    "InC-NC": "In Copyright - Non-Commercial Use Permitted",
    "InC-RUU": "In Copyright - Rights-holder(s) Unlocatable or Unidentifiable",
    "NoC-CR": "No Copyright - Contractual Restrictions",
    "NoC-NC": "No Copyright - Non-Commercial Use Only",
    "NoC-OKLR": "No Copyright - Other Known Legal Restrictions",
    "NoC-US": "No Copyright - United States",
    "CNE": "Copyright Not Evaluated",
    "UND": "Copyright Undetermined",
    "NKC": "No Known Copyright",
}
ZERO, MARK = f"{_CC}publicdomain/zero/1.0/", f"{_CC}publicdomain/mark/1.0/"
CHOICES = {
    **{f"{_RS}{code}/1.0/": name for code, name in _STATEMENTS.items()},
    MARK: "Public Domain Mark 1.0",
    ZERO: "CC0 1.0",
    **{f"{_CC}licenses/{code}/4.0/": f"CC {code.upper()} 4.0" for code in _CODES},
}
"""The names of those that an owner is offered."""

_ADDRESS = re.compile(
    r"(?:https?://)?(?:www\.)?(?:creativecommons\.org/(?:publicdomain/(?P<tool>zero|mark)/1\.0|"
    r"licenses/(?P<code>by[a-z-]*)/(?P<version>\d\.\d)(?:/(?P<port>[a-z]{2}|igo|scotland)\b)?)|"
    r"rightsstatements\.org/(?:vocab|page|data)/(?P<statement>[\w-]+)/1\.0)"
    r"(?:/(?:(?:deed|legalcode)(?:\.[a-z_-]+)*)?)?(?:[?#][\w=&-]*)?(?![\w/])",
    re.I,
)
_ELEMENTS = {
    "nc": r"nc|non[ -]?commercial",
    "nd": r"nd|no[ -]?deriv(?:ative)?s?(?: works)?",
    "sa": r"sa|share[ -]?alike",
}
_NAME = re.compile(
    rf"\b(?:(?:cc|creative commons)[ :-]+(?:by|attribution)|attribution(?=[ -]+(?:\d|non|no|share)))"
    rf"(?P<elements>(?:[ ,-]+(?:{'|'.join(_ELEMENTS.values())})\b)*)"
    r"(?:(?: licen[cs]e)?[ ,(-]*(?:v|version )?(?P<version>\d\.\d)\b(?:[ -](?P<port>(?-i:[A-Z]{2}|IGO))\b)?)?",
    re.I,
)
_TOOLS = {
    ZERO: re.compile(r"\b(?:cc[ -]?(?:0|zero)|creative commons zero)\b(?:[ -]v?1\.0)?|public domain dedication", re.I),
    MARK: re.compile(r"\b(?:public domain mark|pdm)\b(?:[ -]1\.0)?", re.I),
}
# Words that only introduce a licence. Any other word may limit it, or deny it.
_FRAME = re.compile(
    r"this|work|item|is|licen[cs]ed?|released|available|distributed|made|under|a|the|terms|of|rights|statement|public|"
    r"creative|commons|international|universal|unported|generic|deed|"
    r"esta|obra|está|bajo|una|licencia|de|internacional|com|uma|licença|licenciad[ao]|sob|"
    r"dieses|werk|ist|lizenziert|unter|einer|lizenz|cette|œuvre|est|sous|la|opera|con|licenza|licentie|lisensi"
)
_LONGEST = 400  # Characters. A longer statement says more than a name.


def _address(match: re.Match[str]) -> str:
    if tool := match["tool"]:
        return f"{_CC}publicdomain/{tool.lower()}/1.0/"
    if written := match["statement"]:
        return next((f"{_RS}{code}/1.0/" for code in _STATEMENTS if code.lower() == written.lower()), "")
    return _licence(match["code"].lower(), match["version"], (match["port"] or "").lower())


def _licence(code: str, version: str, port: str) -> str:
    """Empty if there never was such a licence."""
    if version == "1.0" and code in ("by-nc-nd", "by-nd-nc"):
        code = "by-nd-nc"
    elif code not in _CODES:
        return ""
    exists = version in ("1.0", "2.0", "2.5", "3.0") or version == ("2.1" if port else "4.0")
    return f"{_CC}licenses/{code}/{version}/{f'{port}/' if port else ''}" if exists else ""


@cache
def _countries() -> dict[str, str]:
    from babel import Locale

    names = {name.lower(): code.lower() for code, name in Locale("en").territories.items() if code.isalpha()}
    return names | {"england & wales": "uk", "england and wales": "uk", "intergovernmental organization": "igo"}


def _names(text: str) -> Iterator[tuple[str, tuple[int, int]]]:
    """Each naming, with its place. That of a licence with no version is the start of its address."""
    for uri, pattern in _TOOLS.items():
        yield from ((uri, match.span()) for match in pattern.finditer(text))
    for match in _NAME.finditer(text):
        elements = [code for code, said in _ELEMENTS.items() if re.search(rf"\b(?:{said})\b", match["elements"], re.I)]
        code, port, end = "-".join(["by", *elements]), (match["port"] or "").lower(), match.end()
        if not match["version"]:
            yield f"{_CC}licenses/{code}/", match.span()
            continue
        if not port and match["version"] != "4.0":
            rest = text[end:].lower()
            country = max((name for name in _countries() if rest.startswith(f" {name}")), key=len, default="")
            port, end = _countries().get(country, ""), end + len(country) + bool(country)
        yield _licence(code, match["version"], port), (match.start(), end)


@lru_cache(maxsize=1024)
def standard_rights(wording: str, link: str = "") -> str:
    """The address, as aggregators spell it, of the one licence or rights statement that some words name.

    `link` is where the words lead. It may settle a version, but never outweighs them.
    """
    if len(wording) > _LONGEST:
        return ""
    text = re.sub(r"[‐-―]", "-", wording)
    named = [_address(match) for match in (*_ADDRESS.finditer(text), *filter(None, [_ADDRESS.fullmatch(link)]))]
    text = _ADDRESS.sub(" ", text)
    for uri, (start, end) in list(_names(text)):
        named.append(uri)
        text = text[:start] + " " * (end - start) + text[end:]
    statements = (code for code, name in _STATEMENTS.items() if letters(text) in (letters(name), letters(code + name)))
    if code := next(statements, ""):
        named.append(f"{_RS}{code}/1.0/")
    elif not all(_FRAME.fullmatch(word) for word in re.findall(r"[\w©]+", text.lower())):
        return ""
    fullest = max(named, key=len, default="")
    is_one = all(uri == fullest or (uri and not uri[-2].isdigit() and fullest.startswith(uri)) for uri in named)
    return fullest if is_one and re.search(r"/\d\.\d/", fullest) else ""


def mapped_by_letters(mapping: Mapping[str, str]) -> dict[str, str]:
    return {letters(wording): uri for wording, uri in mapping.items()}


def licence_of(statements: Iterable[StatedField], mapped: Mapping[str, str]) -> str:
    """What all of an item's statements agree on. `mapped` is what the owner takes each wording for, by its letters."""
    meant = {mapped.get(letters(one.value)) or standard_rights(one.value, one.uri) for one in statements} - {CREDIT}
    return meant.pop() if len(meant) == 1 else ""
