"""Video and audio: a player for a file, and a link in place of another site's frame."""

import re
from collections.abc import Callable
from html import escape

from turbohtml import Element

PLAYER_TAGS = ("video", "audio", "amp-video")
FRAME_TAGS = ("iframe", "embed", "amp-iframe", "lite-youtube", "amp-youtube")

_EMBEDDED_PLAYER = re.compile(r"//player\.|/(embed|videos?|player)[/.?]|\.(mp4|webm|mp3)$", re.I)
_CHART = re.compile(
    r"(?<![a-z])(chart|graph|graphic)s?(?![a-z])|datawrapper|dwcdn|infogram|flourish|visuali[sz]",
    re.I,
)
_ADVERT = re.compile(r"[/._-](ads?|advert\w*|subscribe|newsletter|signup|forms?)[/._?-]", re.I)


def frame_address(frame: Element) -> str | None:
    """Only a player or a chart counts: other frames are adverts, trackers and widgets."""
    if frame.tag.endswith("youtube"):
        video = frame.attr("videoid") or frame.attr("data-videoid") or ""
        is_valid = re.fullmatch(r"[\w-]+", video)
        return f"https://www.youtube.com/watch?v={video}" if is_valid else None
    source = frame.attr("data-src") or frame.attr("data-lazy-src") or frame.attr("src") or ""
    plays = frame.attr("allowfullscreen") is not None or _EMBEDDED_PLAYER.search(source)
    is_shown = plays or _is_chart(frame)
    is_page = source and not source.startswith(("about:", "javascript:", "data:", "blob:"))
    return source if is_page and is_shown and not _ADVERT.search(source) else None


def _is_chart(frame: Element) -> bool:
    names = ("src", "data-src", "title", "aria-label", "id")
    return any(_CHART.search((frame.attr(name) or "").partition("?")[0]) for name in names)


def frame_label(frame: Element) -> str:
    title = " ".join((frame.attr("title") or "").split())
    return title or ("Chart" if _is_chart(frame) else "Video")


def player_html(player: Element, absolute: Callable[[str], str | None]) -> str:
    sources = []
    for element in (player, *player.select("source")):
        written = element.attr("data-src") or element.attr("src")
        if written and (address := absolute(written)):
            kind = f' type="{escape(element.attr("type") or "")}"' if element.attr("type") else ""
            sources.append(f'<source src="{escape(address)}"{kind}>')
    if not sources:
        return ""
    tag = "audio" if player.tag == "audio" else "video"
    written = player.attr("poster") or player.attr("data-poster")
    poster = absolute(written) if written and tag == "video" else None
    shown = f' poster="{escape(poster)}"' if poster else ""
    return f'<{tag} controls preload="none"{shown}>{"".join(sources)}</{tag}>'
