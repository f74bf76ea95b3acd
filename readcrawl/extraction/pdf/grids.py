"""The straight lines that a page draws, and the cells that they enclose."""

import ctypes
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from readcrawl.extraction.pdf.layout import Box, Cell, Table
from readcrawl.extraction.pdf.objects import MOST_OBJECTS, matrix_of, objects_in

_MOST_SEGMENTS = 400
# In points.
_THICKEST = 3.5
_LARGEST_BULLET = 8
# In points. The two strokes of a double rule are one rule, and a rule may stop short of the next.
_NEAR = 3.5
# A page with more rules is a map or a chart.
_MOST_RULES = 250
_MOST_CELLS = 3000


class _Rule(NamedTuple):
    place: float
    start: float
    end: float

    def reaches(self, point: float) -> bool:
        return self.start - _NEAR <= point <= self.end + _NEAR


def read_rules(page: pdfium.PdfPage) -> list[Box]:
    """A rule has no height or no width. Small shapes are included, as they may be bullets."""
    rules = (
        rule
        for path, _, outer in objects_in(page.raw, [raw.FPDF_PAGEOBJ_PATH])
        for rule in _path_rules(path, matrix_of(path).multiply(outer))
    )
    return list(islice(rules, MOST_OBJECTS))


def _path_rules(path: raw.FPDF_PAGEOBJECT, matrix: pdfium.PdfMatrix) -> Iterator[Box]:
    fill, is_stroked = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, fill, is_stroked)
    for points, is_curved in _outlines(path, matrix):
        xs, ys = zip(*points, strict=True)
        left, top, right, bottom = min(xs), min(ys), max(xs), max(ys)
        thin, long = sorted((right - left, bottom - top))
        if 2 < thin <= long < min(_LARGEST_BULLET, 1.2 * thin):
            yield Box(left, top, right, bottom)
        elif is_curved or not long > _THICKEST:
            continue
        elif thin < _THICKEST:
            x, y = (left + right) / 2, (top + bottom) / 2
            yield Box(left, y, right, y) if right - left == long else Box(x, top, x, bottom)
        elif is_stroked:
            for (x, y), (next_x, next_y) in pairwise(points):
                if abs(y - next_y) < 0.1 < abs(x - next_x):
                    yield Box(min(x, next_x), y, max(x, next_x), y)
                elif abs(x - next_x) < 0.1 < abs(y - next_y):
                    yield Box(x, min(y, next_y), x, max(y, next_y))


def _outlines(
    path: raw.FPDF_PAGEOBJECT, matrix: pdfium.PdfMatrix
) -> Iterator[tuple[list[tuple[float, float]], bool]]:
    """The points of each figure in the path, and whether it has a curve."""
    count = raw.FPDFPath_CountSegments(path)
    x, y = ctypes.c_float(), ctypes.c_float()
    points: list[tuple[float, float]] = []
    is_curved = False
    for index in range(count if count <= _MOST_SEGMENTS else 0):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        kind = raw.FPDFPathSegment_GetType(segment)
        if kind == raw.FPDF_SEGMENT_MOVETO and points:
            yield points, is_curved
            points, is_curved = [], False
        is_curved |= kind == raw.FPDF_SEGMENT_BEZIERTO
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        across, up = matrix.on_point(x.value, y.value)
        points.append((across, -up))
    if points:
        yield points, is_curved


def ruled_tables(drawn: list[Box]) -> Iterator[Table]:
    """Rules that touch each other and make two columns are a table. Its cells are still empty."""
    across = _merged(_Rule(it.top, it.left, it.right) for it in drawn if it.top == it.bottom)
    down = _merged(_Rule(it.left, it.top, it.bottom) for it in drawn if it.left == it.right)
    if max(len(across), len(down)) > _MOST_RULES:
        return
    grids: list[tuple[set[_Rule], set[_Rule]]] = []
    for upright in down:
        level = {it for it in across if it.reaches(upright.place) and upright.reaches(it.place)}
        uprights = {upright}
        for grid in [grid for grid in grids if not level.isdisjoint(grid[0])]:
            grids.remove(grid)
            level |= grid[0]
            uprights |= grid[1]
        if level:
            grids.append((level, uprights))
    for level, uprights in grids:
        xs, ys = _edges(uprights, level), _edges(level, uprights)
        if len(xs) > 2 and len(ys) > 1 and len(xs) * len(ys) <= _MOST_CELLS:
            yield _table(xs, ys, _walls(uprights, xs, ys), _walls(level, ys, xs))


def _merged(strokes: Iterable[_Rule]) -> list[_Rule]:
    """A rule is often drawn cell by cell."""
    aligned: list[_Rule] = []
    for stroke in sorted(strokes):
        is_near = aligned and stroke.place - aligned[-1].place < _NEAR
        aligned.append(stroke._replace(place=aligned[-1].place) if is_near else stroke)
    rules: list[_Rule] = []
    for stroke in sorted(aligned):
        if rules and rules[-1].place == stroke.place and rules[-1].reaches(stroke.start):
            rules[-1] = rules[-1]._replace(end=max(rules[-1].end, stroke.end))
        else:
            rules.append(stroke)
    return rules


def _edges(rules: set[_Rule], crossing: set[_Rule]) -> list[float]:
    """A table without a frame ends where the crossing rules do."""
    places = sorted({rule.place for rule in rules})
    start, end = min(rule.start for rule in crossing), max(rule.end for rule in crossing)
    return [start] * (start < places[0] - _NEAR) + places + [end] * (end > places[-1] + _NEAR)


def _walls(rules: set[_Rule], edges: list[float], bands: list[float]) -> set[tuple[int, int]]:
    """Each edge and band where a rule is drawn, by their numbers."""
    return {
        (edges.index(rule.place), band)
        for rule in rules
        for band, (start, end) in enumerate(pairwise(bands))
        if rule.start < (start + end) / 2 < rule.end
    }


def _table(
    xs: list[float], ys: list[float], walls: set[tuple[int, int]], floors: set[tuple[int, int]]
) -> Table:
    rows: list[list[Cell]] = [[] for _ in ys[1:]]
    taken: set[tuple[int, int]] = set()
    for top, row in enumerate(rows):
        for left in range(len(xs) - 1):
            if (left, top) in taken:
                continue
            right, bottom = left + 1, top + 1
            while right < len(xs) - 1 and (right, top) not in walls and (right, top) not in taken:
                right += 1
            while bottom < len(rows) and all((bottom, x) not in floors for x in range(left, right)):
                bottom += 1
            taken.update((x, y) for x in range(left, right) for y in range(top, bottom))
            box = Box(xs[left], ys[top], xs[right], ys[bottom])
            row.append(Cell([], box, right - left, bottom - top))
    return Table(rows)
