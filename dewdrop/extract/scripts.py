"""What can be told of a page's JavaScript without running it."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from dewdrop.model import Block, Link

SHELL_LENGTH = 200
"""A page with less text than this may be only a shell for a script to fill."""

_PAGE = r"[^'\"\s<>]{1,500}\.(?:[sx]?html?|php\d?|aspx?|jsp|cfm|cgi|pl|pdf|docx?|rtf|txt)(?:[?#][^'\"<>]{0,500})?"
_ADDRESS = re.compile(rf"(?:https?://|\.{{0,2}}/)[^'\"\s<>]*|{_PAGE}", re.I)
# A string that is joined to another is only part of an address.
_NAVIGATION = re.compile(
    r"""(?:\blocation(?:\.href)?\s*=|\b(?:window\.open|location\.(?:replace|assign))\s*\()\s*(['"])([^'"]{1,2000})\1(?!\s*\+)"""
    rf"""|\w\(\s*(['"])({_PAGE})\3(?!\s*\+)""",
    re.I,
)
_GOES_SOMEWHERE = re.compile(r"\blocation(?:\.href)?\s*=[^=]|\blocation\.(?:replace|assign)\s*\(|\bwindow\.open\s*\(")
_WRITES = re.compile(r"document\.write|\.innerHTML\s*\+?=|insertAdjacentHTML|\.(?:html|append)\(")
_WRITTEN_LINK = re.compile(
    r"<(?:a\s[^>]{0,200}?href\s*=(?![\s\\'\"+]*(?:mai|#|javascript:|https?:|//))|form\b|frame\b)", re.I
)
_MAKES_LINK = re.compile(r"""createElement\(\s*['"](?:a|form)['"]""")
_FETCHES = re.compile(r"\bfetch\s*\(|XMLHttpRequest|\$\.(?:ajax|get|getJSON|post)\s*\(|\)\.load\s*\(\s*['\"]")
_CALL = re.compile(r"([A-Za-z_$][\w$]{0,60})\s*\(")
_MOUNTS = "#root, #app, #__next, #__nuxt, app-root, [ng-view], [ui-view], main, #content, #results"
_TEXT_BOXES = "input[type=search i], input[type=text i], input:not([type])"
_CODE_TYPES = ("", "module", "text/javascript", "application/javascript")


def looks_like_address(value: str) -> bool:
    return len(value) > 1 and bool(_ADDRESS.fullmatch(value))


def addresses_in(script: str) -> list[str]:
    """Whole addresses that a handler opens or goes to."""
    return [match[2] or match[4] for match in _NAVIGATION.finditer(script)]


def needs_script(tree: LexborHTMLParser, blocks: list[Block], links: list[Link]) -> bool:
    """Whether a browser would probably find text, links or a working form that the HTML does not hold."""
    scripts = [node for node in tree.tags("script") if (node.attrs.get("type") or "").lower() in _CODE_TYPES]
    if not scripts:
        return any(_is_scripted(form, "") for form in tree.css("form[onsubmit]"))
    code = "\n".join(node.text() for node in scripts)
    length = sum(len(block.text) - block.linked for block in blocks if "noscript" not in block.place)
    return (
        (length < SHELL_LENGTH and _is_shell(tree, code, length, links))
        or bool(_WRITES.search(code) and _WRITTEN_LINK.search(code))
        or bool(length < 10 * SHELL_LENGTH and _WRITES.search(code) and _FETCHES.search(code))
        or _has_scripted_search(tree, code)
        or _has_scripted_links(tree, code)
    )


def _is_shell(tree: LexborHTMLParser, code: str, length: int, links: list[Link]) -> bool:
    if _WRITES.search(code) or _FETCHES.search(code) or _MAKES_LINK.search(code) or _GOES_SOMEWHERE.search(code):
        return True
    if any(not mount.text().strip() and not mount.css_first("img") for mount in tree.css(_MOUNTS)):
        return True
    return length < SHELL_LENGTH / 2 and not links and not tree.css_first("form")


def _has_scripted_search(tree: LexborHTMLParser, code: str) -> bool:
    boxes = tree.css(_TEXT_BOXES)
    if not boxes:
        return False
    in_forms: set[int] = set()
    for form in tree.tags("form"):
        in_forms.update(box.mem_id for box in form.css(_TEXT_BOXES))
        if _is_scripted(form, code):
            return True
    loose = (box.attributes for box in boxes if box.mem_id not in in_forms)
    return any(
        "form" not in box and re.search(r"search|query|keyword|such|cherch|\bq\b", str(list(box.values())), re.I)
        for box in loose
    )


def _is_scripted(form: LexborNode, code: str) -> bool:
    boxes = form.css(_TEXT_BOXES)
    if not boxes or form.css_first("input[type=password i]"):
        return False
    action = (form.attrs.get("action") or "").strip().lower()
    if action.startswith("javascript:") or not any(box.attrs.get("name") for box in boxes):
        return True
    handler = form.attrs.get("onsubmit") or ""
    if re.search(r"(?:^|;)\s*return\s+false|preventDefault", handler):
        return True
    return action in ("", "#") and bool(handler or "preventDefault" in code or form.css_first("[type=button i]"))


def _has_scripted_links(tree: LexborHTMLParser, code: str) -> bool:
    """Links that work out their address, in the handler or in a function of the page that it calls."""
    navigates = bool(_GOES_SOMEWHERE.search(code))
    for node in tree.css("a[href^='javascript:' i], [onclick]"):
        attributes = node.attributes
        reference = attributes.get("href") or "#"
        if reference[0] != "#" and not reference.lower().startswith("javascript:"):
            continue
        handler = f"{reference};{attributes.get('onclick') or ''}"
        if addresses_in(handler) or "__doPostBack" in handler:
            continue
        if _GOES_SOMEWHERE.search(handler):
            return True
        if navigates and any(f"function {name}" in code for name in _CALL.findall(handler)[:3]):
            return True
    return False
