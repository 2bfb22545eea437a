"""What is laid over a page, and so is no part of its text: the fields of a form, typed-in text and comments."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium
from pypdfium2 import PdfPage

from selfrag.readers.pdf.drawings import Handle
from selfrag.readers.pdf.frame import Frame
from selfrag.readers.pdf.spans import Box, Comment
from selfrag.text.clean import squeeze

_MAX_ANNOTATIONS = 5000  # on a page
_UNSEEN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW
_NO_TEXT = (pdfium.FPDF_ANNOT_LINK, pdfium.FPDF_ANNOT_POPUP)
_TICKED = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
_CHOSEN = (pdfium.FPDF_FORMFIELD_COMBOBOX, pdfium.FPDF_FORMFIELD_LISTBOX)
_PASSWORD = 1 << 13  # among a text field's flags


class Field(NamedTuple):
    box: Box
    value: str  # "[x]" or "[ ]" for a tick
    name: str = ""  # what the form calls it, for when no label is printed
    is_tick: bool = False


@dataclass
class Annotations:
    fields: list[Field] = field(default_factory=list)
    comments: list[Comment] = field(default_factory=list)
    attachments: int = 0


def annotations_of(page: PdfPage, frame: Frame) -> Annotations:
    found = Annotations()
    for at in range(min(pdfium.FPDFPage_GetAnnotCount(page.raw), _MAX_ANNOTATIONS)):
        annotation = pdfium.FPDFPage_GetAnnot(page.raw, at)
        try:
            kind = pdfium.FPDFAnnot_GetSubtype(annotation)
            if kind not in _NO_TEXT and not pdfium.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
                _add(annotation, kind, page, frame, found)
        finally:
            pdfium.FPDFPage_CloseAnnot(annotation)
    return found


def _add(annotation: Handle, kind: int, page: PdfPage, frame: Frame, found: Annotations) -> None:
    rect = pdfium.FS_RECTF()
    pdfium.FPDFAnnot_GetRect(annotation, rect)
    box = frame.box((rect.left, rect.bottom), (rect.right, rect.top))
    if kind == pdfium.FPDF_ANNOT_WIDGET:
        found.fields.append(_field(annotation, page.formenv.raw if page.formenv else None, box))
    elif kind == pdfium.FPDF_ANNOT_FREETEXT:  # how a form with no fields is filled in
        found.fields.append(Field(box, _entry(annotation, b"Contents")))
    elif kind == pdfium.FPDF_ANNOT_FILEATTACHMENT:
        found.attachments += 1
    else:
        found.comments.append(Comment(_entry(annotation, b"Contents"), _entry(annotation, b"T")))


def _field(widget: Handle, form: Handle | None, box: Box) -> Field:
    """A button, a signature and a password have no value to read."""
    kind = pdfium.FPDFAnnot_GetFormFieldType(form, widget) if form else -1
    if kind < 0:  # joining files can lose the form, and leave its fields
        is_tick = _entry(widget, b"AS") != ""
        value = _tick(_entry(widget, b"AS") != "Off") if is_tick else _entry(widget, b"V")
        is_secret = _number(widget, b"Ff") & _PASSWORD
        return Field(box, "" if is_secret else value, _entry(widget, b"TU") or _entry(widget, b"T"), is_tick)
    name = _text(pdfium.FPDFAnnot_GetFormFieldAlternateName, form, widget)
    name = name or _text(pdfium.FPDFAnnot_GetFormFieldName, form, widget)
    if kind in _TICKED:
        return Field(box, _tick(pdfium.FPDFAnnot_IsChecked(form, widget)), name, is_tick=True)
    is_typed = kind == pdfium.FPDF_FORMFIELD_TEXTFIELD
    if kind not in _CHOSEN and (not is_typed or pdfium.FPDFAnnot_GetFormFieldFlags(form, widget) & _PASSWORD):
        return Field(box, "")
    chosen = []
    for option in range(pdfium.FPDFAnnot_GetOptionCount(form, widget) if kind in _CHOSEN else 0):
        if pdfium.FPDFAnnot_IsOptionSelected(form, widget, option):  # its label is shown, and its value may be a code
            chosen.append(_text(pdfium.FPDFAnnot_GetOptionLabel, form, widget, option))
    return Field(box, ", ".join(chosen) or _text(pdfium.FPDFAnnot_GetFormFieldValue, form, widget), name)


def _tick(is_ticked: bool) -> str:
    return "[x]" if is_ticked else "[ ]"


def _number(annotation: Handle, key: bytes) -> int:
    number = ctypes.c_float()
    return int(number.value) if pdfium.FPDFAnnot_GetNumberValue(annotation, key, number) else 0


def _entry(annotation: Handle, key: bytes) -> str:
    return _text(pdfium.FPDFAnnot_GetStringValue, annotation, key)


def _text(getter: Callable[..., int], *arguments: Any) -> str:
    """PDFium is asked twice for a text: for its length, and then to write it."""
    length = getter(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(length)
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(pdfium.FPDF_WCHAR)), length)
    return squeeze(buffer.raw.decode("utf-16-le", "replace").rstrip("\0"))
