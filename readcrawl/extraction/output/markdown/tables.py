"""Tables reshaped into the plain grids that Markdown can write."""

from turbohtml import Element, Text

_SPANNING = "[colspan], [rowspan]"
_MAX_SPAN = 1000
# Spans can make a small table a huge grid. Such a table stays HTML.
_MAX_GROWTH = 4
_MAX_REPEATED_LENGTH = 60


def flatten_tables(root: Element) -> None:
    for table in root.select("table:not(table *)"):
        if not fill_gaps(table):
            table.attrs["data-as-html"] = ""
            continue
        for caption in table.select("caption"):
            table.insert_before(caption)
            caption.tag = "p"


def fill_gaps(table: Element) -> bool:
    """Adds the cells that spans and short rows leave out, unless that would take too many."""
    rows = [row for row in table.select("tr") if row.closest("table") == table]
    if len({len(_cells(row)) for row in rows}) < 2 and not table.select_one(_SPANNING):
        return True
    grid = _grid(rows)
    if grid is None:
        return False
    width = _width(grid)
    for row, cells in zip(rows, grid, strict=True):
        row.clear()
        row.extend(cells.get(column) or Element("td") for column in range(width))
    for cell in table.select(_SPANNING):
        cell.attrs.pop("colspan", None)
        cell.attrs.pop("rowspan", None)
    return True


def _grid(rows: list[Element]) -> list[dict[int, Element]] | None:
    """Each row's cells by column. A short value is repeated in every row that it spans."""
    written = [_cells(row) for row in rows]
    limit = allowance = _MAX_GROWTH * sum(map(len, written)) + 20
    grid: list[dict[int, Element]] = [{} for _ in rows]
    for top, cells in enumerate(written):
        left = 0
        for cell in cells:
            while left in grid[top]:
                left += 1
            width, height = _span(cell, "colspan"), min(_span(cell, "rowspan"), len(rows) - top)
            allowance -= width * height
            if allowance < 0:
                return None
            text = cell.text if height > 1 and len(cell.text) <= _MAX_REPEATED_LENGTH else ""
            for places in grid[top : top + height]:
                places.update({left + step: Element(cell.tag) for step in range(width)})
                places[left].append(Text(text))
            grid[top][left] = cell
    return grid if _width(grid) * len(grid) <= limit else None


def _width(grid: list[dict[int, Element]]) -> int:
    return max((max(places) + 1 for places in grid if places), default=0)


def _cells(row: Element) -> list[Element]:
    return [cell for cell in row.children if isinstance(cell, Element)]


def _span(cell: Element, name: str) -> int:
    value = (cell.attr(name) or "").strip()[:6]
    return min(max(int(value), 1), _MAX_SPAN) if value.isdecimal() else 1
