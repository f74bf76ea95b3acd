"""A long text in pieces, for a reader with room for only so much."""

_BREAKS = ("\n\n", "\n", ". ", "。", " ")


def pieces(text: str, length: int) -> list[str]:
    """Together the pieces are the text. Each ends at the best break in its second half."""
    found, start = [], 0
    while len(text) - start > length:
        limit = start + length
        places = ((text.rfind(mark, start + length // 2, limit), mark) for mark in _BREAKS)
        end = next((place + len(mark) for place, mark in places if place >= 0), limit)
        found.append(text[start:end])
        start = end
    return [*found, text[start:]]
