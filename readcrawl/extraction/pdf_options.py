"""How a PDF is to be read. Checking these options loads no PDF library."""

import re
import subprocess
from dataclasses import dataclass, field
from importlib.util import find_spec

from readcrawl.model import UsageError

OCR_LANGUAGES = "eng"
OCR_SECONDS = 300

_RANGE = re.compile(r"([0-9]{1,9})(?: ?([-–]) ?([0-9]{1,9})?)?")


@dataclass(frozen=True, slots=True)
class PdfOptions:
    # A range such as "1-50", "7" or "51-".
    pages: str | None = None
    # Tesseract's names for the languages of scans, such as "deu+eng". None leaves scans unread.
    ocr: str | None = None
    # A stored result's digest is made from the repr, and a finished result does not depend on this.
    ocr_seconds: float = field(default=OCR_SECONDS, repr=False)

    def indexes(self, count: int) -> range:
        """Which of a PDF's pages are wanted, from 0."""
        if not (found := _RANGE.fullmatch(self.pages or "")):
            return range(count)
        first, dash, last = found.groups()
        return range(int(first) - 1, min(int((last or count) if dash else first), count))


DEFAULT_PDF_OPTIONS = PdfOptions()


def checked_range(name: str, value: object) -> str:
    found = _RANGE.fullmatch(str(value).strip())
    if found and 0 < int(found[1]) <= int(found[3] or found[1]):
        return found[0]
    raise UsageError(f"{name} must be a range of pages like 1-50, 7 or 51-, not {value!r}")


def checked_languages(languages: str) -> str:
    """Raises UsageError unless OCR can read these languages on this machine."""
    if not find_spec("PIL"):
        raise UsageError("ocr needs a package that is missing; run: readcrawl install ocr")
    try:
        listed = subprocess.check_output(["tesseract", "--list-langs"], text=True)
    except (OSError, subprocess.CalledProcessError):
        raise UsageError(
            "ocr needs the program tesseract; run: apt install tesseract-ocr,"
            " or brew install tesseract"
        ) from None
    installed = [name for name in listed.splitlines()[1:] if name != "osd"]
    wanted = re.split(r"[+,\s]+", languages.strip())
    if missing := [name for name in wanted if name not in installed]:
        raise UsageError(
            f"tesseract lacks the language {missing[0]!r}; it has {', '.join(installed) or 'none'}."
            " Debian has a package for each, such as tesseract-ocr-deu"
        )
    return "+".join(wanted)
