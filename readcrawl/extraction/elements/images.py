"""The real address of an image, however lazily or responsively it is loaded."""

import re
from collections.abc import Callable
from html import escape
from itertools import islice

from turbohtml import Document, Element, Text

from readcrawl.extraction.elements.charts import is_chart_address

IMAGE_TAGS = ("img", "amp-img")

_LAZY_SOURCES = (
    *("data-src", "data-lazy-src", "data-original", "data-lazy", "data-original-src"),
    *("data-actualsrc", "data-echo", "data-hi-res-src", "data-full-src", "data-url"),
)
_SOURCE_SETS = ("data-srcset", "data-lazy-srcset", "data-original-set", "srcset")
_PLACEHOLDER = re.compile(
    r"[/_.-](blank|spacer|pixel|placeholder|transparent|1x1|lazy\w*|loading|spinner|clear|empty)"
    r"[\d_x-]*\.(gif|png|svg|jpg)$"
)
_PICTURE_FILE = re.compile(r"\S+\.(jpe?g|png|webp|avif|gif)(\?\S*)?", re.I)
INLINE_PICTURE = re.compile(r"data:image/(png|jpeg|gif|webp|avif);base64,[A-Za-z0-9+/=\s]*")
# A data: URL shorter than this is a blurred placeholder.
_SMALLEST_INLINE_PICTURE = 2000
# HTML's own rule: an address ends at white space, so it may hold commas.
_CANDIDATE = re.compile(r"[\s,]*([^\s,]\S*)")
_DESCRIPTOR = re.compile(r"[0-9]{1,6}(\.[0-9]{1,6})?[wx]")
_DECORATION = re.compile(r"avatar|gravatar|\bicon\b|-icon|icon-|\blogo\b|-logo|badge|sprite", re.I)
_ICON_SIZE = 64
_PREFERRED_WIDTH = 1600
_SCREEN_WIDTHS = (480, 960, _PREFERRED_WIDTH)


def promote_noscript_images(document: Document) -> None:
    """A lazy loader's <noscript> holds the real image, and its neighbour a stand-in."""
    for noscript in document.select("noscript:has(img)"):
        images = noscript.select("img")
        if len(images) != 1 or noscript.text.strip() or noscript.parent is None:
            continue
        for side in (noscript.previous_siblings, noscript.next_siblings):
            near = next((n for n in side if not isinstance(n, Text) or n.data.strip()), None)
            if not isinstance(near, Element) or near.tag == "noscript" or near.text.strip():
                continue
            twin = near if near.tag == "img" else near.select_one("img")
            if twin and _is_stand_in(twin, images[0]):
                twin.extract()
                break
        noscript.replace_with(images[0].extract())


def parse_srcset(value: str) -> list[tuple[str, str]]:
    """Addresses with their descriptors, such as `640w`. An invalid candidate is left out."""
    candidates, position = [], 0
    while found := _CANDIDATE.match(value, position):
        address, descriptor, position = found[1], "", found.end()
        if not address.endswith(","):
            end = value.find(",", position)
            end = len(value) if end < 0 else end
            descriptor, position = value[position:end].strip(), end
        if not descriptor or _DESCRIPTOR.fullmatch(descriptor):
            candidates.append((address.rstrip(","), descriptor))
    return candidates


def srcset_of(candidates: list[tuple[str, str]]) -> str:
    return ", ".join([f"{address} {descriptor}".rstrip() for address, descriptor in candidates])


def image_html(image: Element, absolute: Callable[[str], str | None], *, srcset: bool) -> str:
    """Returns "" for an image with no usable address, and for a tracking pixel."""
    source, lazy = _source(image)
    candidates = [
        (address.replace(" ", "%20"), descriptor)
        for written, descriptor in _thinned(_candidates(image))
        if (address := absolute(written))
    ]
    address = source if source.startswith("data:") else source and absolute(source)
    # `src` may be a thumbnail, which only a srcset would replace.
    if candidates and not (address and srcset):
        lazy = lazy or not address
        address = min(candidates, key=lambda one: abs(_width(one) - _PREFERRED_WIDTH))[0]
    candidates = candidates if srcset else []
    width, height = _size(image, "width"), _size(image, "height")
    is_empty = "0" in (image.attr("width"), image.attr("height"))
    is_pixel = is_empty or min(width or 99, height or 99) <= 2
    if not address or (is_pixel and not lazy):
        return ""
    html = f'<img src="{escape(address)}"'
    if candidates:
        html += f' srcset="{escape(srcset_of(candidates))}"'
    for name in ("sizes", "title") if candidates else ("title",):
        if value := image.attr(name):
            html += f' {name}="{escape(value)}"'
    for name, size in () if is_pixel else (("width", width), ("height", height)):
        if size:
            html += f' {name}="{size}"'
    return f'{html} alt="{escape(image.attr("alt") or "")}">'


def emoji_of(image: Element) -> str:
    """The character that a picture of an emoji stands for, or "" for any other picture."""
    alt = image.attr("alt") or ""
    is_emoji = len(alt) < 12 and not alt.isascii() and "emoji" in (image.attr("class") or "")
    return alt if is_emoji else ""


def is_decoration(image: Element) -> bool:
    """An icon, avatar or logo, which is no loss when it stands alone."""
    sizes = [size for name in ("width", "height") if (size := _size(image, name))]
    if sizes and 2 < max(sizes) <= _ICON_SIZE:
        return True
    return bool(_DECORATION.search(image.attr("class") or ""))


def _source(image: Element) -> tuple[str, bool]:
    """The address as written, and whether it came from a lazy loader's attribute."""
    for name in _LAZY_SOURCES:
        if not (value := image.attr(name)):
            continue
        value = value.strip()
        is_address = name != "data-url" or _PICTURE_FILE.fullmatch(value)
        if ("/" in value or "." in value) and is_address and not _is_placeholder(value):
            return value, True
    source = (image.attr("src") or "").strip()
    if source and not _is_placeholder(source):
        return source, False
    for name in image.attrs:
        value = (image.attr(name) or "").strip()
        is_picture = name.startswith("data-") and _PICTURE_FILE.fullmatch(value[:2000])
        if is_picture and not _is_placeholder(value):
            return value, True
    is_real = len(source) > _SMALLEST_INLINE_PICTURE and INLINE_PICTURE.fullmatch(source)
    is_shown = (is_real or is_chart_address(source)) and not _candidates(image)
    return source if is_shown else "", False


def _is_placeholder(address: str) -> bool:
    ending = address.partition("?")[0][-40:].lower()
    return address.startswith(("data:", "about:", "#")) or bool(_PLACEHOLDER.search(f"/{ending}"))


def _candidates(image: Element) -> list[tuple[str, str]]:
    parent = image.parent
    in_picture = isinstance(parent, Element) and parent.tag == "picture"
    sources = islice(parent.iter_elements("source"), 20) if parent and in_picture else ()
    for element in (image, *sources):
        for name in _SOURCE_SETS:
            if value := element.attr(name):
                found = [one for one in parse_srcset(value) if not _is_placeholder(one[0])]
                if found:
                    return found
    return []


def _is_stand_in(image: Element, real: Element) -> bool:
    source, lazy = _source(image)
    same_alt = bool(image.attr("alt")) and image.attr("alt") == real.attr("alt")
    return (
        lazy
        or same_alt
        or source in ("", real.attr("src"))
        or "lazy" in (image.attr("class") or "")
    )


def _thinned(candidates: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Keeps one candidate for each kind of screen. Pages list a dozen long addresses."""
    if len(candidates) <= len(_SCREEN_WIDTHS):
        return candidates
    widths = list(map(_width, candidates))
    distances = ([abs(width - screen) for width in widths] for screen in _SCREEN_WIDTHS)
    nearest = (candidates[row.index(min(row))] for row in distances)
    return list(dict.fromkeys(nearest))


def _width(candidate: tuple[str, str]) -> float:
    descriptor = candidate[1] or "1x"
    return float(descriptor[:-1]) * (1 if descriptor.endswith("w") else _PREFERRED_WIDTH / 2)


def _size(image: Element, name: str) -> int | None:
    value = (image.attr(name) or "").removesuffix("px")
    return int(value) if value.isascii() and value.isdigit() and len(value) < 6 else None
