"""A GET form with nothing to fill in is a link that looks like a button, and is followed as one."""

import re

from dewdrop.crawl.result import FetchResult
from dewdrop.model import Document, Link, Page
from dewdrop.sources.forms.classifier import Use, classify, is_harmful_button
from dewdrop.sources.forms.parsing import ControlType, read_forms
from dewdrop.sources.forms.side_links import is_side_link
from dewdrop.sources.forms.submission import submit
from dewdrop.sources.links.source import LinkSource

_GET_FORM = re.compile(rb"""<form\b(?![^>]*method\s*=\s*["']?post)(.{0,4000}?)(?:</form|$)""", re.I | re.S)
_FIELD = re.compile(rb"""<(?:select|textarea|input(?![^>]*type\s*=\s*["']?(?:hidden|submit|image)))""", re.I)


def may_have_button_links(page: Page) -> bool:
    """From the raw markup, which saves parsing every page of a site for its one search box."""
    return any(not _FIELD.search(form) for form in _GET_FORM.findall(page.body))


def button_links(page: Page) -> list[Link]:
    links = []
    for form in (form for form in read_forms(page) if classify(form).use == Use.LINKS):
        for button in form.of_kind(ControlType.SUBMIT, ControlType.IMAGE):
            sent = submit(form, {}, button)
            is_harmful = is_harmful_button(button) or is_side_link(sent.url, button.label, (), is_repeated=True)
            if sent.method == "GET" and form.sent_by(button).action and not is_harmful:
                links.append(Link(sent.url.removesuffix("?"), button.label))
    return links


class ButtonFollowingSource(LinkSource):
    async def read(self, result: FetchResult, page: Page) -> Document:
        document = await super().read(result, page)
        if document.has_forms and getattr(self.options, "forms", "off") != "off" and may_have_button_links(page):
            document.links = [*document.links, *await self.context.work(button_links, page)]
        return document
