"""When a page needs the browser, and whether the browser's result is the better one."""

from readcrawl.extraction.job import Result
from readcrawl.model import Article

# Sites that turn programs away, or set them a challenge, answer with these statuses.
_MAY_ANSWER_A_BROWSER = (202, 403)


def wants_browser(mode: str, status: int, plain: Result | None) -> bool:
    if mode == "never":
        return False
    if plain is None:
        return status in _MAY_ANSWER_A_BROWSER
    is_web_article = isinstance(plain.value, Article) and not plain.is_document
    return plain.wants_browser or (is_web_article and mode == "always")


def is_better(rendered: Result, plain: Result, *, is_preferred: bool) -> bool:
    if rendered.is_index and _link_count(rendered) > _link_count(plain):
        return True
    is_article, was_article = (isinstance(one.value, Article) for one in (rendered, plain))
    if is_article != was_article:
        return is_article
    if is_article and rendered.keep_missed != plain.keep_missed:
        return plain.keep_missed
    if _partial(rendered) != _partial(plain):
        # If the texts are equal, the result that is marked as partial wins.
        return rendered.length + bool(_partial(rendered)) > plain.length
    # Scripts that put up a paywall take most of the text away.
    return rendered.length > plain.length * (0.5 if is_preferred else 1)


def _link_count(result: Result) -> int:
    return len(result.links.pages) if result.links else 0


def _partial(result: Result) -> str | None:
    return result.value.partial if isinstance(result.value, Article) else None
