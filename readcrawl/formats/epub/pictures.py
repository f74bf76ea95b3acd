"""A book's images, each stored once in a format that every reader shows."""

import base64
import hashlib
import io
from collections.abc import Callable

from PIL import Image, ImageOps

from readcrawl.extraction.elements.charts import is_chart_address

MAX_PIXELS = 40_000_000

_KEPT = ("JPEG", "PNG", "GIF")
# Named, because some of Pillow's other readers start outside programs. SVG is left out,
# except the charts that extraction wrote, which hold only shapes and text.
_READ = (*_KEPT, "WEBP", "AVIF", "BMP", "TIFF")


class Pictures:
    def __init__(
        self, fetch: Callable[[str], bytes | None], store: Callable[[str, str, bytes], None]
    ) -> None:
        """`store` takes a path, a media type and the data."""
        self._fetch = fetch
        self._store = store
        self._by_source: dict[str, str | None] = {}
        self._by_digest: dict[str, str | None] = {}

    def path(self, source: str) -> str | None:
        """Where the image is in the book, or None when it cannot be shown."""
        if source[:5].lower() == "data:":
            return self._add(_inline(source), is_chart=is_chart_address(source))
        if source not in self._by_source:
            self._by_source[source] = self._add(self._fetch(source))
        return self._by_source[source]

    def _add(self, data: bytes | None, *, is_chart: bool = False) -> str | None:
        if not data:
            return None
        digest = hashlib.sha256(data).hexdigest()[:32]
        if digest not in self._by_digest:
            self._by_digest[digest] = None
            if checked := ("svg+xml", data) if is_chart else _checked(data):
                kind, data = checked
                path = self._by_digest[digest] = f"images/{digest}.{kind.removesuffix('+xml')}"
                self._store(path, f"image/{kind}", data)
        return self._by_digest[digest]


def _inline(uri: str) -> bytes | None:
    try:
        # Padding is often left off, and too much does no harm.
        return base64.b64decode(uri.partition(";base64,")[2] + "==")
    except ValueError:
        return None


def _checked(data: bytes) -> tuple[str, bytes] | None:
    try:
        with Image.open(io.BytesIO(data), formats=_READ) as image:
            if image.width * image.height > MAX_PIXELS:
                return None
            image.load()
            if image.format in _KEPT and image.mode != "CMYK":
                return str(image.format).lower(), data
            return _converted(image)
    # Pillow's readers raise errors of many types on damaged files.
    except Exception:
        return None


def _converted(image: Image.Image) -> tuple[str, bytes]:
    upright, output = ImageOps.exif_transpose(image), io.BytesIO()
    if image.has_transparency_data:
        upright.convert("RGBA").save(output, "PNG")
        return "png", output.getvalue()
    upright.convert("RGB").save(output, "JPEG", quality=88)
    return "jpeg", output.getvalue()
