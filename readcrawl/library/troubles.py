"""Why a page could not be fetched, in words for the person who saved it."""

import re

from readcrawl.model import Outcome

_ANY = "The page could not be fetched"
_BY_REASON: dict[str, str] = {
    Outcome.INVALID_URL: "This is not an address that can be fetched",
    Outcome.ROBOTS: "The site asks programs not to fetch this page",
    Outcome.BLOCKED: "The address leads somewhere that this server may not go",
    Outcome.HTTP_ERROR: "The site would not give this page",
    Outcome.NETWORK_ERROR: "The site could not be reached",
    Outcome.TIMEOUT: "The page took too long",
    Outcome.TOO_LARGE: "The page is too large to keep",
    Outcome.UNSUPPORTED_TYPE: "This is not a web page, a PDF or text",
    Outcome.UNREADABLE: "The file is damaged, cut off or locked",
    Outcome.TOO_SHORT: "The page has too little text to be an article",
    Outcome.NOT_ARTICLE: "No article was found on the page",
    Outcome.NOT_CACHED: "This server is set to use only pages that it has stored",
    Outcome.INTERRUPTED: "The server was stopped while it fetched the page",
    Outcome.INTERNAL_ERROR: "Something went wrong on this server, not at the site",
}
# Details that tell a person more than their reason does. The first that matches is used.
_BY_DETAIL = (
    (r"(HTTP 4(?:04|10))", r"The site says that this page does not exist (\1)"),
    (r"(HTTP 40[127])", r"The site wants a login or a payment for this page (\1)"),
    (r"(HTTP 429)", r"The site has had too many requests for now (\1)"),
    (r"(HTTP 5\d\d)", r"The site is not working at the moment (\1)"),
    (r"(HTTP \d+)", r"The site would not give this page (\1)"),
    (r"the host name \S+ was not found", "No site of this name was found"),
    (r"the TLS certificate", "The site's security certificate is not valid"),
    (r"the (?:body was|headers were) cut short", "The site sent only a part of the page"),
    (r"the (?:page|text) is (an? .*)", r"The site showed \1, not an article"),
    (r"the page only asks for JavaScript", "The page shows nothing without JavaScript"),
    (r"this is a feed|\S+/(?:rss|atom|feed)\+", "This is a feed. You can follow it under Feeds"),
    (r"the PDF has no text", "The PDF has no text that can be read; it may be a scan"),
    (r"the (PDF(?: is|'s pages are) .*)", r"The \1"),
    (r"([\d,]+ of the PDF's .*)", r"\1"),
)


def in_plain_words(reason: str | None, detail: str | None) -> str:
    """A sentence without its full stop. The API keeps the exact detail."""
    if reason == "gone":
        return f"The page that you saved is gone ({detail})"
    for pattern, sentence in _BY_DETAIL:
        if found := re.match(pattern, detail or ""):
            return found.expand(sentence)
    return _BY_REASON.get(reason or "", _ANY)
