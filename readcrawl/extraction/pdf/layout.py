"""What is printed on a page: spans in lines, and lines in passages.

Positions are in points along the text's own direction, with y growing downwards.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple, TypeVar

# Stands for glyphs that cannot be read. Left out, they would turn 5 µg into 5 g.
UNKNOWN = "\ufffd"
# Sizes this close are one size. Recognized text and expanded fonts vary a little.
_SIZE_TOLERANCE = 0.04

_T = TypeVar("_T")


class Font(NamedTuple):
    name: str
    is_bold: bool
    is_italic: bool
    is_fixed: bool


class Style(NamedTuple):
    font: Font
    size: float


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def from_pdfium(cls, left: float, bottom: float, right: float, top: float) -> "Box":
        """PDFium's y grows upwards."""
        return cls(left, -top, right, -bottom)

    @classmethod
    def enclosing(cls, xs: Sequence[float], ys: Sequence[float]) -> "Box":
        """The box around points of PDFium's."""
        return cls(min(xs), -max(ys), max(xs), -min(ys))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def area(self) -> float:
        return self.width * self.height

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom

    def meets(self, other: "Box", reach: float = 0) -> bool:
        return (
            self.top - reach < other.bottom
            and other.top - reach < self.bottom
            and self.left - reach < other.right
            and other.left - reach < self.right
        )

    def turned(self, turns: int) -> "Box":
        """The place on the page, as text that is turned by so many quarters measures it."""
        box = self
        for _ in range(turns % 4):
            box = Box(-box.bottom, box.left, -box.top, box.right)
        return box


@dataclass(slots=True)
class Span:
    text: str
    style: Style
    left: float
    right: float
    baseline: float
    # The span's direction, in quarter turns.
    turn: int = 0
    # The span runs across the page at an angle, as a watermark does.
    is_diagonal: bool = False
    # The span's font does not say which letters its glyphs are.
    is_unmapped: bool = False
    # The address of the PDFium object that draws the span.
    drawn: int = 0
    # "sup" or "sub".
    script: str | None = None
    # The span follows a gap as wide as that between a table's columns.
    opens_cell: bool = False

    @property
    def box(self) -> Box:
        """The span's place on the page, before that is turned."""
        top, bottom = self.baseline - 0.8 * self.style.size, self.baseline + 0.25 * self.style.size
        return Box(self.left, top, self.right, bottom).turned(-self.turn)


class Line:
    def __init__(self, spans: list[Span], page: int, turn: int) -> None:
        self.spans, self.page = spans, page
        # Quarter turns away from the direction of most of the page's text.
        self.turn = turn
        self.table: Table | None = None
        spans[0].text = spans[0].text.lstrip()
        self.text = "".join(span.text for span in spans).strip()
        self.style = usual_style(spans)
        self.size = self.style.size
        self.baseline = next(span.baseline for span in spans if span.style == self.style)
        self.left = min(span.left for span in spans)
        self.right = max(span.right for span in spans)

    @property
    def is_uniform(self) -> bool:
        """Whether all its words are in one font."""
        font = self.style.font
        return all(
            span.style.font == font or span.script or not any(map(str.isalpha, span.text))
            for span in self.spans
        )

    def cells(self) -> list[list[Span]]:
        return grouped(self.spans, lambda _, span: not span.opens_cell)


class Stack:
    """Lines that stand under each other."""

    def __init__(self, *lines: Line) -> None:
        self.lines = list(lines)
        self.left = min(line.left for line in lines)
        self.right = max(line.right for line in lines)

    def add(self, line: Line) -> None:
        self.lines.append(line)
        self.left, self.right = min(self.left, line.left), max(self.right, line.right)


@dataclass(slots=True, eq=False)
class Cell:
    lines: list[Line]
    # The area of the cell's text, if rules or tags tell that.
    box: Box | None = None
    # How many columns the cell spans.
    columns: int = 1
    rows: int = 1
    is_header: bool = False


@dataclass(slots=True, eq=False)
class Table:
    rows: list[list[Cell]]

    @property
    def lines(self) -> list[Line]:
        return [line for row in self.rows for cell in row for line in cell.lines]

    @property
    def has_header(self) -> bool:
        """Whether the first row is tagged as one, or is bold above a row that is not."""
        marks = [
            all(cell.is_header or cell.lines[0].style.font.is_bold for cell in row if cell.lines)
            for row in self.rows[:3]
        ]
        return marks[0] and not all(marks)


class Destination(NamedTuple):
    page: int
    left: float
    top: float


class Link(NamedTuple):
    box: Box
    words: str
    target: str | Destination


class Picture(NamedTuple):
    box: Box
    # Images with the same data have the same fingerprint. A drawing has none.
    fingerprint: tuple[int, int] | None
    # An image or a curve shows a figure, where mere rules and shading may be a table's.
    is_telling: bool = True
    # A `data:` address, once it has been painted.
    address: str | None = None


@dataclass(slots=True)
class Page:
    # The page's place in the file, from 0.
    number: int
    lines: list[Line]
    # Why the page's words cannot be read, such as "damaged".
    trouble: str | None = None
    # The direction of most of the page's text, in quarter turns.
    turn: int = 0
    links: list[Link] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    # The page's words come from OCR.
    is_recognized: bool = False


class Kind(Enum):
    PARAGRAPH = auto()
    HEADING = auto()
    ITEM = auto()
    CAPTION = auto()
    CODE = auto()
    TABLE = auto()


@dataclass(slots=True, eq=False)
class Passage:
    lines: list[Line]
    kind: Kind = Kind.PARAGRAPH
    # A heading's level, from 1.
    level: int = 0
    # The first line is indented, and the last line fills the column.
    is_indented: bool = False
    is_full: bool = False
    style: Style = field(init=False)

    def __post_init__(self) -> None:
        self.style = usual_style(span for line in self.lines for span in line.spans)

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)

    @property
    def page(self) -> int:
        return self.lines[0].page


class Bookmark(NamedTuple):
    title: str
    level: int
    page: int | None


def usual_style(spans: Iterable[Span]) -> Style:
    lengths: Counter[Style] = Counter()
    for span in spans:
        lengths[span.style] += len(span.text)
    return max(lengths, key=lengths.__getitem__)


def usual_turn(spans: list[Span]) -> int:
    lengths: Counter[int] = Counter()
    for span in spans:
        lengths[span.turn] += len(span.text)
    return max(lengths, key=lengths.__getitem__, default=0)


def length_of(spans: list[Span]) -> int:
    return sum(len(span.text) for span in spans)


def grouped(items: Iterable[_T], continues: Callable[[_T, _T], bool]) -> list[list[_T]]:
    """Starts a new group at each item that does not continue the one before it."""
    groups: list[list[_T]] = []
    for item in items:
        if groups and continues(groups[-1][-1], item):
            groups[-1].append(item)
        else:
            groups.append([item])
    return groups


def around(boxes: list[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def same_size(one: float, other: float) -> bool:
    return abs(one - other) <= _SIZE_TOLERANCE * max(one, other)


def letters_of(text: str) -> str:
    """Reduces a title so that different spellings of it compare equal."""
    return "".join(filter(str.isalpha, text.casefold()))
