"""What a PDF holds beside its pages' text: filled fields, typed notes and links."""

import ctypes
from collections.abc import Callable, Iterator

import pypdfium2 as pdfium
from pypdfium2 import raw

from dewdrop import urls

MAX_BOOKMARKS = 10_000  # A damaged outline can run in a circle.
_TYPED = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_TICKED = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_PASSWORD = 1 << 13
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW


def _wide_string(getter: Callable[..., int], *arguments: object) -> str:
    buffer = ctypes.create_string_buffer(size := getter(*arguments, None, 0))
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return buffer.raw.decode("utf-16-le", "replace").rstrip("\0").strip()


def _shown_in(pdf: pdfium.PdfDocument, note: raw.FPDF_ANNOTATION) -> str:
    kind, form = raw.FPDFAnnot_GetSubtype(note), pdf.formenv
    if raw.FPDFAnnot_GetFlags(note) & _UNSEEN:
        return ""
    if kind in (raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_TEXT):
        return _wide_string(raw.FPDFAnnot_GetStringValue, note, b"Contents")
    if kind != raw.FPDF_ANNOT_WIDGET:
        return ""
    if not form or (field := raw.FPDFAnnot_GetFormFieldType(form, note)) < 0:
        # A viewer shows a field that the file's form does not list.
        return _wide_string(raw.FPDFAnnot_GetStringValue, note, b"V").removeprefix("Off")
    if field in _TYPED and not raw.FPDFAnnot_GetFormFieldFlags(form, note) & _PASSWORD:
        return _wide_string(raw.FPDFAnnot_GetFormFieldValue, form, note)
    return "☒" if field in _TICKED and raw.FPDFAnnot_IsChecked(form, note) else ""


def with_filled_fields(pdf: pdfium.PdfDocument, sheet: pdfium.PdfPage, layer: pdfium.PdfTextPage, text: str) -> str:
    """Each value follows the words to its left, or else the page's text."""
    placed, box = [], raw.FS_RECTF()
    for index in range(raw.FPDFPage_GetAnnotCount(sheet)):
        if note := raw.FPDFPage_GetAnnot(sheet, index):
            if (value := _shown_in(pdf, note)) and raw.FPDFAnnot_GetRect(note, box):
                bottom, top = sorted((box.bottom, box.top))
                left = layer.get_text_bounded(0, bottom, box.left, top).strip().splitlines() or [""]
                placed.append((-round(top), box.left, left[0].strip(), value))
            raw.FPDFPage_CloseAnnot(note)
    reached = 0
    for *_, label, value in sorted(placed):
        ending = " ".join(label.split()[-2:])
        at = text.find(ending, reached) if ending else -1
        if at < 0:
            text += f"\r\n{value}"
        else:
            reached = at + len(ending) + 1 + len(value)
            text = f"{text[: at + len(ending)]} {value}{text[at + len(ending) :]}"
    return text


def _target(pdf: pdfium.PdfDocument, action: raw.FPDF_ACTION) -> str:
    kind, buffer = raw.FPDFAction_GetType(action), ctypes.create_string_buffer(urls.MAX_LENGTH)
    if kind == raw.PDFACTION_URI:
        raw.FPDFAction_GetURIPath(pdf, action, buffer, len(buffer))
    elif kind in (raw.PDFACTION_REMOTEGOTO, raw.PDFACTION_LAUNCH):
        raw.FPDFAction_GetFilePath(action, buffer, len(buffer))
    return buffer.value.decode(errors="replace").replace("\\", "/")


def page_links(pdf: pdfium.PdfDocument, sheet: pdfium.PdfPage) -> Iterator[str]:
    position, link = ctypes.c_int(0), raw.FPDF_LINK()
    while raw.FPDFLink_Enumerate(sheet, position, link):
        if (action := raw.FPDFLink_GetAction(link)) and (target := _target(pdf, action)):
            yield target


def bookmark_links(pdf: pdfium.PdfDocument) -> Iterator[str]:
    for _, bookmark in zip(range(MAX_BOOKMARKS), pdf.get_toc(), strict=False):
        if (action := raw.FPDFBookmark_GetAction(bookmark)) and (target := _target(pdf, action)):
            yield target


def unread_parts(pdf: pdfium.PdfDocument) -> str:
    if raw.FPDF_GetFormType(pdf) == raw.FORMTYPE_XFA_FULL:
        return "an XFA form"
    return "attached files" if pdf.count_attachments() else ""
