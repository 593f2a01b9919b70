"""Finds how a page of terms is accepted."""

from dewdrop.crawl.outcomes import Refused
from dewdrop.extract.html import parse
from dewdrop.extract.scripts import MAX_BUTTONS
from dewdrop.extract.strings import tidy
from dewdrop.model import Page, Problem, QueuedRequest, Reason
from dewdrop.sources.forms.button_links import ButtonFollowingSource
from dewdrop.sources.forms.classifier import named_harm
from dewdrop.sources.forms.parsing import BUTTONS, MAX_LABEL, ControlType, Form, read_forms
from dewdrop.sources.forms.submission import Submission, submit
from dewdrop.sources.forms.vocabulary import HARMFUL, spelt_out
from dewdrop.sources.links.gates import ACCEPTS, REFUSES, is_acceptance, says_accept
from dewdrop.sources.links.guarded import ACCEPT

_HARMLESS = (ControlType.HIDDEN, ControlType.CHECKBOX, ControlType.MENU, *BUTTONS)


def _acceptance(form: Form) -> Submission | None:
    """A form that asks for anything more than agreement is never sent."""
    if not form.action or named_harm(form) or any(control.kind not in _HARMLESS for control in form.controls):
        return None
    buttons = [one for one in form.of_kind(ControlType.SUBMIT, ControlType.IMAGE) if not REFUSES.search(one.label)]
    button = next((one for one in buttons if says_accept(one.label)), buttons[0] if buttons else None)
    boxes = form.of_kind(ControlType.CHECKBOX)
    agreeing = [box for box in boxes if ACCEPTS.search(spelt_out(box.name, box.after)) or box.is_required]
    filled = {box.name: box.options[0].value for box in agreeing or boxes[: len(boxes) == 1]}
    filled |= {one.name: o.value for one in form.of_kind(ControlType.MENU) for o in one.options if says_accept(o.label)}
    asks = ACCEPTS.search(form.text) and (filled or not form.of_kind(ControlType.MENU))
    if not button or not (says_accept(button.label) or asks) or "cookie" in f"{form.text} {form.hints}".lower():
        return None
    is_harmful = HARMFUL.search(
        spelt_out(button.label, *(f"{box.name} {box.after}" for box in boxes if box.name in filled))
    )
    return None if is_harmful else submit(form, filled, button)


def scripted_acceptance(page: Page) -> str:
    """The label of a control that accepts terms by a script. One in a form is the form's to judge."""
    controls = ":is(button, input[type=button i], a[href='#'], a[href^='javascript:' i]):not(form *)"
    for control in parse(page).css(controls)[:MAX_BUTTONS]:
        label, around = tidy(control.attrs.get("value") or control.text()), control.parent or control
        around_text = (around.parent if around.parent and len(around.text()) < MAX_LABEL else around).text()
        if is_acceptance(label) and "cookie" not in around_text.lower():
            return label
    return ""


class TermsReadingSource(ButtonFollowingSource):
    async def perform(self, request: QueuedRequest) -> Page | None:
        if not (request.label == ACCEPT and (label := request.hints_as(self.hints_type).text)):
            return None
        if not self.context.browser.available(request.url):
            raise Refused(Problem(Reason.NEEDS_BROWSER))
        page = await self.download(QueuedRequest(url=request.url))
        return await self.context.browser.accept(page, label, self.fetch_for_browser)

    async def read_scripted_gate(self, page: Page) -> QueuedRequest | None:
        label = await self.context.work(scripted_acceptance, page)
        return QueuedRequest(url=page.url, hints=self.hints_type(text=label)) if label else None

    async def read_gate(self, page: Page) -> tuple[QueuedRequest | None, bool]:
        forms = await self.context.work(read_forms, page)
        acceptance = next(filter(None, map(_acceptance, forms)), None)
        return acceptance.request() if acceptance else None, any(form.of_kind(ControlType.PASSWORD) for form in forms)
