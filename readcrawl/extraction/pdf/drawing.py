"""What a page draws: text that no viewer shows, and writing that is not text.

A span is dropped only if there is a reason why it might be hidden and its place on the page is
blank. The reason spares most pages a rendering, and keeps text whose font this machine lacks.
"""

import ctypes
from ctypes import c_int, c_void_p
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from readcrawl.extraction.pdf.appearance import Appearance
from readcrawl.extraction.pdf.layout import Box, Span, length_of
from readcrawl.extraction.pdf.objects import inner_at, object_at, type_of, untyped

_INVISIBLE = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)
_LAYER = "OC\0".encode("utf-16-le")
_PALE, _CLEAR = 230, 25
_TINY = 2
# A rule or a chart's mark is too small to hide a word, in points.
_SMALLEST_COVER = 6
# With more shapes, comparing each with each span would cost more than a rendering.
_MOST_SHAPES = 50
# No stamp or caption is this long, so a page with as much text is not drawn to look for more.
_FULL_PAGE = 1500
# A stamp is meant to be seen, so less invisible text shows that a scan has been read.
_FULL_LAYER = 250

_bounds_of = untyped(raw.FPDFPageObj_GetBounds, c_int, *[c_void_p] * 5)
_fill_of = untyped(raw.FPDFPageObj_GetFillColor, c_int, *[c_void_p] * 5)
_mode_of = untyped(raw.FPDFTextObj_GetTextRenderMode, c_int, c_void_p)
_clip_of = untyped(raw.FPDFPageObj_GetClipPath, c_void_p, c_void_p)
_count_paths = untyped(raw.FPDFClipPath_CountPaths, c_int, c_void_p)
_segment_at = untyped(raw.FPDFClipPath_GetPathSegment, c_void_p, c_void_p, c_int, c_int)
_point_of = untyped(raw.FPDFPathSegment_GetPoint, c_int, *[c_void_p] * 3)
_count_marks = untyped(raw.FPDFPageObj_CountMarks, c_int, c_void_p)
_mark_at = untyped(raw.FPDFPageObj_GetMark, c_void_p, c_void_p, c_int)
_name_of = untyped(raw.FPDFPageObjMark_GetName, c_int, c_void_p, c_void_p, ctypes.c_ulong, c_void_p)

_Colour = tuple[int, ...]


class _Shape(NamedTuple):
    box: Box
    order: int
    is_picture: bool
    colour: _Colour


class Drawing:
    """A page's objects in the order in which they are drawn."""

    def __init__(self, page: pdfium.PdfPage) -> None:
        # PDFium writes four numbers through four pointers.
        self._floats, self._integers = (ctypes.c_float * 4)(), (ctypes.c_uint * 4)()
        self._to_floats = [ctypes.addressof(self._floats) + 4 * at for at in range(4)]
        self._to_integers = [ctypes.addressof(self._integers) + 4 * at for at in range(4)]
        self._name, self._length = ctypes.create_string_buffer(len(_LAYER)), ctypes.c_ulong()
        self._orders: dict[int, int] = {}
        self._shapes: list[_Shape] = []
        self.has_only_text = True
        for order in range(raw.FPDFPage_CountObjects(page)):
            drawn = object_at(page.raw, order)
            if (kind := type_of(drawn)) == raw.FPDF_PAGEOBJ_TEXT:
                self._orders[drawn] = order
                continue
            self.has_only_text = False
            _bounds_of(drawn, *self._to_floats)
            box = Box.from_pdfium(*self._floats)
            if min(box.width, box.height) >= _SMALLEST_COVER:
                colour = self._colour(drawn) if kind == raw.FPDF_PAGEOBJ_PATH else ()
                self._shapes.append(_Shape(box, order, _is_picture(drawn, kind), colour))
        self._appearance, self._has_text_layer = Appearance(page), False
        pictures = [one.box for one in self._shapes if one.is_picture]
        self._is_picture = 4 * sum(box.area for box in pictures) > self._appearance.box.area

    def shown(self, spans: list[Span]) -> list[Span]:
        on_page: list[Span] = []
        unseen: list[Span] = []
        suspects: list[Span] = []
        is_crowded = len(self._shapes) > _MOST_SHAPES
        near = [] if is_crowded else self._shapes
        for span in spans:
            box = span.box
            if not box.meets(self._appearance.box):
                # A listing's long line may run off the page, and its end belongs to it.
                if on_page and _continues(on_page[-1], span):
                    on_page.append(span)
                continue
            on_page.append(span)
            shapes = near and [one for one in near if one.box.meets(box)]
            is_under_picture = shapes and self._is_under_picture(span, shapes)
            if is_under_picture or _mode_of(span.drawn) in _INVISIBLE:
                unseen.append(span)
            elif is_crowded or self._may_be_hidden(span, shapes):
                suspects.append(span)
        # OCR programs lay their text over or under the scan, and not always just on its words.
        self._has_text_layer = self._is_picture and 2 * length_of(unseen) > length_of(on_page)
        if self._has_text_layer:
            return on_page
        hidden = {id(span) for span in (*unseen, *suspects) if self._appearance.is_blank(span)}
        return [span for span in on_page if id(span) not in hidden]

    def shows_more_than(self, spans: list[Span], stamp: int) -> bool:
        """Whether the page shows writing that the spans do not account for.

        A picture with fewer characters than `stamp` is taken for a scan without a look.
        """
        full = _FULL_LAYER if self._has_text_layer else _FULL_PAGE
        if self.has_only_text or length_of(spans) >= full:
            return False
        if self._is_picture and length_of(spans) < stamp:
            return True
        return self._appearance.has_unread_writing(spans, is_picture=self._is_picture)

    def _is_under_picture(self, span: Span, shapes: list[_Shape]) -> bool:
        order = self._orders.get(span.drawn, -1)
        return any(one.is_picture and one.order > order for one in shapes)

    def _may_be_hidden(self, span: Span, shapes: list[_Shape]) -> bool:
        # Text without an order is inside an embedded drawing, which may crop or cover it.
        if (order := self._orders.get(span.drawn)) is None:
            return True
        red, green, blue, opacity = colour = self._colour(span.drawn)
        if shapes and any(one.order > order or one.colour == colour for one in shapes):
            return True
        return (
            min(red, green, blue) > _PALE
            or opacity < _CLEAR
            or span.style.size < _TINY
            or self._is_in_a_layer(span.drawn)
            or self._is_clipped(span)
        )

    def _colour(self, drawn: int) -> _Colour:
        return tuple(self._integers[:]) if _fill_of(drawn, *self._to_integers) else (0, 0, 0, 255)

    def _is_clipped(self, span: Span) -> bool:
        """Reads two opposite corners of the innermost clip, which is nearly always a box."""
        clip = _clip_of(span.drawn)
        if (last := _count_paths(clip) - 1) < 0:
            return False
        _point_of(_segment_at(clip, last, 0), *self._to_floats[:2])
        _point_of(_segment_at(clip, last, 2), *self._to_floats[2:])
        inside = Box.enclosing(self._floats[::2], self._floats[1::2])
        return inside.area < _SMALLEST_COVER or not inside.meets(span.box)

    def _is_in_a_layer(self, drawn: int) -> bool:
        """A layer, or optional content, can be switched off."""
        for index in range(_count_marks(drawn)):
            _name_of(_mark_at(drawn, index), self._name, len(_LAYER), ctypes.byref(self._length))
            if self._length.value == len(_LAYER) and self._name.raw == _LAYER:
                return True
        return False


def _is_picture(drawn: int, kind: int) -> bool:
    """Programs that stamp or merge scans wrap each in an embedded drawing, which opens with it."""
    while kind == raw.FPDF_PAGEOBJ_FORM:
        drawn = inner_at(drawn, 0)
        kind = type_of(drawn)
    return bool(kind == raw.FPDF_PAGEOBJ_IMAGE)


def _continues(last: Span, span: Span) -> bool:
    return last.baseline == span.baseline and abs(span.left - last.right) < 3 * span.style.size
