"""Decides what kind of page this is. The model's guess stands unless the page shows better."""

from readcrawl.extraction.kinds import PageKind, Verdict
from readcrawl.extraction.kinds.listings import why_index, why_paged_listing
from readcrawl.extraction.kinds.notices import notice_verdict
from readcrawl.extraction.kinds.page import Page
from readcrawl.extraction.kinds.teasers import why_teaser
from readcrawl.extraction.navigation import addresses

_GUESSES = {
    "documentation": PageKind.MANUAL,
    "forum": PageKind.THREAD,
    "product": PageKind.PRODUCT,
    "listing": PageKind.LISTING,
}


def decide(page: Page) -> Verdict:
    guess, metadata = page.guess, page.metadata
    if notice := notice_verdict(page.document, metadata.title, page.text, guess):
        return notice
    if reason := why_teaser(page):
        return Verdict(PageKind.TEASER, reason, guess)
    if metadata.is_discussion:
        return Verdict(PageKind.THREAD, "it declares a discussion", guess and "forum")
    if not metadata.is_work and addresses.is_thread(page.url):
        return Verdict(PageKind.THREAD, "its address is a thread's", guess and "forum")
    if reason := why_index(page):
        return Verdict(PageKind.LISTING, reason, _as_listing(page), is_index=True)
    kind = _GUESSES.get(guess or "", PageKind.ARTICLE)
    if page.is_paged and kind is not PageKind.THREAD:
        # The pager is followed or not by this verdict, so the guess alone is not enough.
        if reason := why_paged_listing(page):
            return Verdict(PageKind.LISTING, reason, _as_listing(page))
        if kind is PageKind.PRODUCT or (kind is PageKind.LISTING and metadata.is_work):
            return Verdict(PageKind.ARTICLE, "it has a pager under one text", "article")
    if guess in (None, "other"):
        return Verdict(kind, "nothing shows it to be of another kind", guess)
    return Verdict(kind, "the model takes it for one", guess)


def _as_listing(page: Page) -> str | None:
    """A company's front page stays "other". Without the model there is no `pageType`."""
    is_front = page.guess == "other" and addresses.is_overview(page.url)
    return page.guess if is_front or page.guess is None else "listing"
