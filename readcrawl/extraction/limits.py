"""What one page may cost. Past a limit it is refused whole, and never silently cut."""

from readcrawl.model import PageTooLarge

MAX_SIZE = 20 * 1024 * 1024
MAX_TAGS = 500_000
# Each block takes some kilobytes to score. A Bible has 31,000 verses.
MAX_BLOCKS = 100_000
# Most of a large PDF is pictures. Its time goes with its pages and text.
MAX_PDF_SIZE = 60 * 1024 * 1024
MAX_PDF_PAGES = 1_000
# A PDF gets this much for each page, on top of an extraction's usual time.
SECONDS_FOR_A_PDF_PAGE = 0.05
MAX_PDF_CHARACTERS = 3_000_000
# Pictures past these limits become placeholders. The bytes are those of their `data:` addresses.
MAX_PDF_PICTURE_BYTES = 8 * 1024 * 1024
MAX_PDF_PICTURE_SECONDS = 4
MAX_TEXT_SIZE = 10 * 1024 * 1024
MAX_TEXT_LINES = 300_000
MAX_MARKDOWN_SIZE = 4 * 1024 * 1024
MAX_MARKDOWN_LINES = 100_000

_MAX_GROWTH = 10
_ALWAYS_ALLOWED = 1_000_000
_MAX_CONTENT = 40_000_000


def longest_content(page_size: int) -> int:
    return min(_ALWAYS_ALLOWED + _MAX_GROWTH * page_size, _MAX_CONTENT)


class Allowance:
    """Counts characters as they are written, so that a refusal comes before they fill the memory.

    What a page says once can be written many times: its base in every link, a <picture>'s
    sources in every image, an open inline tag in every block.
    """

    def __init__(self, limit: int) -> None:
        self._limit = self._left = limit

    def spend(self, characters: int) -> None:
        self._left -= characters
        if self._left < 0:
            raise PageTooLarge(
                f"the article would have more than {self._limit:,} characters of HTML,"
                " the limit for a page of this size"
            )
