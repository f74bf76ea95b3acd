"""Whether the page that an address leads to is plainly not what was saved.

Sites send dead links to a front page, a notice or a sign-in form, and domains change hands.
"""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import unquote, urlsplit

from readcrawl.library.troubles import SIGN_IN
from readcrawl.model import Article, weighted_length
from readcrawl.store.terms import terms_of, without_scheme
from readcrawl.urls import host_of, site_of

FRONT_PAGE = "the address now leads to a front page"
OTHER_PAGE = "the page there has nothing in common with this title"
LANDING_PAGE = "several unrelated addresses lead to the same page"

_FRONT_PATH = re.compile(
    r"(/(?P<language>[a-z]{2})([-_][a-z]{2})?)?(/(index|default|home)(\.\w+)?)?/?", re.I
)
_PICKS_A_PAGE = re.compile(r"(^|&)(p|id|\w+_id|page|title|article|story|post)=", re.I)
_SIGN_IN = re.compile(r"(?<![^/._])(log|sign)[-_]?(in|on)(?![^/._])|[/.](sso|o?auth)[/.]", re.I)
_WAY_BACK = re.compile(r"(?:next|return|redir|continue|dest|goto)\w{0,9}=([^&]*)", re.I)
_SCRIPT = re.compile(r"\.(php|aspx?|jsp|cgi|cfm)$", re.I)
# Words are compared by their start, so that an ending makes no difference.
_STEM = 5
_SHORTEST_WORD = 4
_SEVERAL = 3


@dataclass(frozen=True, slots=True)
class Saved:
    """What is known of the page that the user meant to save."""

    url: str
    titles: Sequence[str] = ()


class Destination:
    def __init__(self, article: Article) -> None:
        self._article = article
        self._url = urlsplit(article.url or "")

    def landing(self, url: str) -> str | None:
        """A digest of this destination, if `url` redirects here and its words do not fit it."""
        if not self._is_elsewhere(url) or self._is_named_by(url):
            return None
        # The query may pick the page, or only say where the visitor came from.
        place = (self._url.netloc, self._url.path, self._url.query and self._article.title)
        return hashlib.sha256(repr(place).encode(errors="replace")).hexdigest()[:40]

    def why_gone(self, saved: Saved, neighbours: Sequence[Saved] = ()) -> str | None:
        """`neighbours` are the user's saves with the same `landing`."""
        if self.has_title_of(saved):
            return None
        why = self._sign(saved, neighbours)
        is_sign_in = _SIGN_IN.search(f"/{self._url.netloc}{self._url.path}/")
        # Any two of these show a login, but one alone may be a page about logins.
        signs = (why, is_sign_in, any(self._leads_back(one.url) for one in (saved, *neighbours)))
        return SIGN_IN if self._is_elsewhere(saved.url) and sum(map(bool, signs)) >= 2 else why

    def why_no_copy(self, saved: Saved, neighbours: Sequence[Saved] = ()) -> str | None:
        """Unlike in `why_gone`, a title is enough: a mistake only skips one of several texts."""
        why = self.why_gone(saved, neighbours)
        return why or (OTHER_PAGE if self.has_other_subject(saved) else None)

    def has_other_subject(self, saved: Saved) -> bool:
        if self.has_title_of(saved) or self._is_named_by(saved.url):
            return False
        titles = [title for title in saved.titles if self._telling_words(title)]
        has_moved = self._is_elsewhere(saved.url)
        return bool(titles) and all(self._is_foreign(title, has_moved) for title in titles)

    def _sign(self, saved: Saved, neighbours: Sequence[Saved]) -> str | None:
        has_moved, is_front = self._is_elsewhere(saved.url), self._is_front_page
        if has_moved and is_front(self._url.geturl()) and not is_front(saved.url):
            return FRONT_PAGE
        if self._is_borne_out(saved, neighbours) and self.has_other_subject(saved):
            return OTHER_PAGE
        may_be_landing = has_moved and not self._is_named_by(saved.url)
        return LANDING_PAGE if may_be_landing and self._is_crowded(saved, neighbours) else None

    def _is_borne_out(self, saved: Saved, neighbours: Sequence[Saved]) -> bool:
        """A title may be the user's own label, so the address or another save must confirm it."""
        named = self._telling_words(_name(saved.url))
        if len(named & self._telling_words(" ".join(saved.titles))) >= 2:
            return True
        # Two short links with labels may well lead to one article on another site.
        is_on_site = site_of(saved.url) == site_of(self._url.geturl())
        others = (one for one in neighbours if _name(one.url) != _name(saved.url))
        return is_on_site and any(map(self.has_other_subject, others))

    def _leads_back(self, url: str) -> bool:
        """A sign-in page is told where the visitor was going, so that it can send them back."""
        path = unquote(urlsplit(url).path).rstrip("/")
        return bool(path) and any(
            path in unquote(one) for one in _WAY_BACK.findall(self._url.query)
        )

    def _is_elsewhere(self, url: str) -> bool:
        """Whether `url` led to another page. A new scheme, host or folder alone does not count."""
        if not self._article.url or _name(url) == _name(self._article.url):
            return False
        return _name(url) not in re.split(r"[/_.-]", unquote(self._url.path).lower()[1:])

    def _is_front_page(self, url: str) -> bool:
        parts = urlsplit(url)
        front = _FRONT_PATH.fullmatch(parts.path)
        if not front or _PICKS_A_PAGE.search(parts.query) or parts.fragment.startswith(("/", "!")):
            return False
        return (front["language"] or "en").lower() in ("en", (self._article.lang or "")[:2].lower())

    def _is_named_by(self, url: str) -> bool:
        words = self._telling_words(_name(url))
        own = self._title_words | _stems(terms_of(_name(self._url.geturl())))
        # Where nothing redirected, the page's address is the very one in question.
        own = own if self._is_elsewhere(url) else self._title_words
        return bool(words) and _share(words, own) >= 0.5

    def has_title_of(self, saved: Saved) -> bool:
        # The page's text is not compared, because a front page may well list the title.
        return any(
            title == self._article.title
            or _share(self._telling_words(title), self._title_words) > 0.5
            for title in saved.titles
        )

    def _is_foreign(self, title: str, has_moved: bool) -> bool:
        # A browser's title for a page is often its heading, and then words about the site.
        if self._title_words - self._site_words and title.startswith(self._article.title or ""):
            return False
        words = self._telling_words(title)
        share = _share(words, self._all_words)
        # Without a redirect the test is stricter: the title may be the user's own label.
        return share <= 1 / 3 if has_moved else len(words) >= _SEVERAL and share <= 1 / 5

    def _is_crowded(self, saved: Saved, neighbours: Sequence[Saved]) -> bool:
        """Whether unrelated addresses lead here. Short links may well share one article."""
        urls = [saved.url, *(one.url for one in neighbours if not self.has_title_of(one))]
        worded = {_name(url) for url in urls if len(self._telling_words(_name(url))) >= 2}
        on_its_site = {_name(url) for url in urls if host_of(url) == host_of(saved.url)}
        enough = 2 if any(map(self._leads_back, urls)) else _SEVERAL
        return len(on_its_site) >= enough or (_name(saved.url) in worded and len(worded) >= 2)

    def _telling_words(self, text: str) -> set[str]:
        terms = () if "://" in text else terms_of(without_scheme(text))
        words = [one for one in terms if one.isalpha() and weighted_length(one) >= _SHORTEST_WORD]
        return _stems(words) - self._site_words

    @cached_property
    def _site_words(self) -> set[str]:
        return _stems(terms_of(self._article.site_name, self._url.hostname))

    @cached_property
    def _title_words(self) -> set[str]:
        return _stems(terms_of(self._article.title))

    @cached_property
    def _all_words(self) -> set[str]:
        page = self._article
        return _stems(terms_of(page.title, page.byline, page.text_content))


def _name(url: str) -> str:
    """The part of an address that tells its page from the site's others."""
    parts = urlsplit(url)
    last = parts.path.rstrip("/").rpartition("/")[2]
    if parts.query and (not last or _SCRIPT.search(last) or _PICKS_A_PAGE.search(parts.query)):
        return unquote(f"{last}?{parts.query}").lower()
    return re.sub(r"\.\w{3,5}$", "", unquote(last)).lower()


def _stems(words: Sequence[str]) -> set[str]:
    return {word[:_STEM] for word in words}


def _share(words: set[str], among: set[str]) -> float:
    return len(words & among) / len(words) if words else 0
