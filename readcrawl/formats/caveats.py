"""What is known about an article's text, in words for a report, a summary or a terminal."""

from collections import Counter

from readcrawl.model import PAGE_TYPES, PARTIAL_REASONS, Article

LOW_CONFIDENCE = 0.3


def is_doubtful(confidence: float | None) -> bool:
    return confidence is not None and confidence < LOW_CONFIDENCE


def _is_doubtful(article: Article) -> bool:
    return is_doubtful(article.confidence) and not article.partial


def origin_line(copied_from: str | None, archived_at: str | None) -> str | None:
    """Says where a copy came from. A feed's address is left out, as it may be a secret."""
    if archived_at:
        source = f", from {copied_from}" if copied_from else ""
        return f"This is an archived copy of {archived_at[:10]}{source}"
    return copied_from and "This is the text that a feed gave, as the page could not be read."


def caveats(article: Article) -> list[str]:
    """The list is empty in the usual case: a whole article on one page."""
    said = (
        article.archived_at and f"archived copy of {article.archived_at[:10]}",
        article.partial and f"partial: {article.partial}",
        article.ocr and "read by OCR",
        article.pages > 1 and f"{article.pages} pages joined",
        article.page_type not in (None, "article") and f"page type: {article.page_type}",
        _is_doubtful(article) and f"low confidence: {article.confidence:.2f}",
    )
    return [one for one in said if isinstance(one, str)]


def detail_of(article: Article, note: str | None) -> str | None:
    """What a report says beside `ok`."""
    return "; ".join(filter(None, (*caveats(article), note))) or None


class Tally:
    """Counts the caveats of many articles, for a crawl's summary."""

    def __init__(self) -> None:
        self._partial: Counter[str | None] = Counter()
        self._types: Counter[str | None] = Counter()
        self._joined = self._joined_pages = self._doubtful = self._archived = 0

    def add(self, article: Article) -> None:
        self._partial[article.partial] += 1
        self._types[article.page_type] += 1
        self._doubtful += _is_doubtful(article)
        self._archived += bool(article.archived_at)
        if article.pages > 1:
            self._joined += 1
            self._joined_pages += article.pages

    def lines(self) -> list[str]:
        has_other_types = not self._types.keys() <= {None, "article"}
        said = {
            "Partial:": _counts(self._partial, PARTIAL_REASONS),
            "Joined:": self._joined and f"{self._joined:,} from {self._joined_pages:,} pages",
            "Archived:": self._archived and f"{self._archived:,} from the Wayback Machine",
            "Types:": has_other_types and _counts(self._types, PAGE_TYPES),
            "Unsure:": self._doubtful
            and f"{self._doubtful:,} with a confidence under {LOW_CONFIDENCE}",
        }
        return [f"{label:<10}{text}" for label, text in said.items() if text]


def _counts(counts: Counter[str | None], names: tuple[str, ...]) -> str:
    return ", ".join(f"{counts[name]:,} {name}" for name in names if counts[name])
