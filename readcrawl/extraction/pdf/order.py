"""Reading order. Files draw their columns in order, but a box or a slide's title often last."""

from readcrawl.extraction.pdf.layout import Line, Stack, grouped

# A page with more regions is a map or a chart, which has no order.
_MOST_REGIONS = 200
_SHORTEST = 15


def top_to_bottom(lines: list[Line]) -> list[Line]:
    """Moves what was drawn late in front of what stands under it in the same column."""
    regions = [Stack(*group) for group in grouped(lines, _follows)]
    if len(regions) > _MOST_REGIONS:
        return lines
    ordered: list[Stack] = []
    for region in regions:
        below = (index for index, other in enumerate(ordered) if _is_above(region, other))
        ordered.insert(next(below, len(ordered)), region)
    return [line for region in ordered for line in region.lines]


def _follows(last: Line, line: Line) -> bool:
    if last.table or line.table:
        return last.table is line.table
    return last.turn == line.turn and -line.size < line.baseline - last.baseline < 3 * line.size


def _is_above(region: Stack, other: Stack) -> bool:
    last, first = region.lines[-1], other.lines[0]
    if last.turn or first.turn or last.baseline > first.baseline - first.size:
        return False
    # A chart's labels and a formula's parts stay where they were drawn.
    if last.size <= first.size and max(len(line.text) for line in region.lines) < _SHORTEST:
        return False
    shared = min(region.right, other.right) - max(region.left, other.left)
    return shared > min(region.right - region.left, other.right - other.left) / 2
