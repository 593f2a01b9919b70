"""The rights and types that the Europeana Data Model allows."""

import re
from collections.abc import Sequence

# From the schematron of Europeana's metis-schema, December 2025.
_PORTS = {
    "1.0": "fi il nl",
    "2.0": "at au be br ca cl de es fr hr it jp kr nl pl tw uk",
    "2.1": "au es jp",
    "2.5": "ar au bg br ca ch cn co dk es hr hu il in it mk mt mx my nl pe pl pt scotland se si tw za",
    "3.0": "at au br ch cl cn cr cz de ec ee eg es fr gr gt hk hr ie igo it lu nl no nz ph pl pr pt ro rs sg th tw ug "
    "us ve vn za",
}
_STATEMENTS = ("CNE", "InC", "InC-EDU", "InC-OW-EU", "NoC-NC", "NoC-OKLR")
_TYPES = {
    "VIDEO": r"moving ?image|motion picture|v[ií]deo|vidéo|film|movie|película",
    "SOUND": r"sound|audio|oral history|sonido|tonaufnahme",
    "IMAGE": r"(?:still ?)?image|photo(?:graph)?|picture|drawing|painting|print|engraving|poster|postcard|map|negative|"
    r"slide|foto(?:graf[ií][ae]|grafien)?|photographie|imagen|bild",
    "TEXT": r"text[eo]?|(?:journal ?)?article|(?:pre|post|re|off)print|book|letter|thes[ie]s|manuscript|report|"
    r"document|newspaper|periodical|transcript|review",
    "3D": r"3d",
}
_TYPE = re.compile("|".join(rf"\b({pattern})s?\b" for pattern in _TYPES.values()), re.I)
_MEDIA = {"image": "IMAGE", "audio": "SOUND", "video": "VIDEO", "model": "3D"}


def takes_rights(uri: str) -> bool:
    """`uri` is a standard one."""
    match uri.split("/")[3:-1]:
        case ["vocab", code, _]:
            return code in _STATEMENTS
        case ["licenses", _, version, port]:
            return port in _PORTS.get(version, "").split()
    return bool(uri)


def type_of(stated: Sequence[str], default: str, media_type: str) -> str:
    """Whole words decide. Where they disagree, as in "film poster", the main file does. Empty if nothing shows it."""
    named = [list(_TYPES)[(match.lastindex or 1) - 1] for value in stated for match in _TYPE.finditer(value)]
    by_file = _MEDIA.get(media_type.partition("/")[0], "TEXT") if media_type else ""
    if named:
        return by_file if by_file in named else named[-1]
    return default.upper() or by_file
