"""The images that an article shows, and telling an image's type from its bytes."""

import hashlib
import io
import re
import warnings

import turbohtml
from PIL import Image

from readcrawl.model import Article

MOST_IMAGES = 200
MAX_IMAGE_BYTES = 10 * 1024 * 1024
MAX_PIXELS = 80_000_000

_FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "AVIF", "BMP")
_SVG = re.compile(rb"(\xef\xbb\xbf)?\s*(<[?!][^>]*>\s*)*<svg[\s>]")


def image_name(url: str) -> str:
    return hashlib.sha256(url.encode(errors="replace")).hexdigest()[:32]


def image_addresses(article: Article) -> dict[str, str]:
    """Maps each image's name to its address, with the lead image first."""
    content = turbohtml.parse_fragment(article.content, positions=False)
    urls = [article.image, *(image.attr("src") for image in content.select("img"))]
    distinct = dict.fromkeys(url for url in urls if url and url.startswith(("http:", "https:")))
    return {image_name(url): url for url in list(distinct)[:MOST_IMAGES]}


def media_type(data: bytes) -> str | None:
    """Goes by the first bytes alone, and returns None for what is no image."""
    if _SVG.match(data[:4096]):
        return "image/svg+xml"
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(io.BytesIO(data), formats=_FORMATS) as image,
        ):
            if image.width * image.height > MAX_PIXELS:
                return None
            return "image/jpeg" if image.format == "MPO" else image.get_format_mimetype()
    except (OSError, ValueError, Image.DecompressionBombError):
        return None
