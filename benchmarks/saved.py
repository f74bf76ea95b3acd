"""A folder of real pages beside trafilatura's command, and the memory for a 2 GB web archive."""

import io
import sys
import tempfile
from collections.abc import Iterable
from itertools import cycle
from pathlib import Path

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from benchmarks import corpora
from benchmarks.processes import Usage, measure, readcrawl_command
from benchmarks.tables import print_speeds, print_table

ROUNDS = 3
ARCHIVE_BYTES = 2 << 30


def write_archive(path: Path, pages: Iterable[bytes], size: float = float("inf")) -> int:
    """Returns the number of records, each of which has an address of its own."""
    with path.open("wb") as file:
        writer = WARCWriter(file, gzip=path.suffix == ".gz")
        for number, body in enumerate(pages, 1):
            http = StatusAndHeaders("200 OK", [("Content-Type", "text/html")], "HTTP/1.1")
            url = f"https://archived.test/{number}"
            writer.write_record(
                writer.create_warc_record(url, "response", io.BytesIO(body), http_headers=http)
            )
            if file.tell() > size:
                break
    return number


def crawl(folder: Path, name: str, count: int) -> Usage:
    usage = measure(readcrawl_command(f"crawl {name} --report report"), folder)
    if (exported := (folder / "report").read_text().count('"outcome": "ok"')) < 0.9 * count:
        raise SystemExit(f"{name}: only {exported} articles from {count} pages")
    return usage


def _trafilatura(folder: Path) -> Usage:
    program = str(Path(sys.executable).with_name("trafilatura"))
    return measure([program, *"--input-dir pages -o out --json --with-metadata".split()], folder)


def speed(folder: Path, pages: list[bytes]) -> None:
    (folder / "pages").mkdir()
    for number, body in enumerate(pages):
        (folder / "pages" / f"{number}.html").write_bytes(body)
    count = write_archive(folder / "pages.warc.gz", pages)
    rounds = [
        {
            "trafilatura's command, folder": _trafilatura(folder),
            "readcrawl, folder": crawl(folder, "pages", count),
            "readcrawl, gzipped WARC": crawl(folder, "pages.warc.gz", count),
        }
        for _ in range(ROUNDS)
    ]
    print_speeds(count, rounds)


def memory(folder: Path, pages: list[bytes]) -> None:
    count = write_archive(folder / "large.warc", cycle(pages), ARCHIVE_BYTES)
    usage = crawl(folder, "large.warc", count)
    size = len(usage.megabytes) // 5
    peaks = (max(usage.megabytes[at * size : (at + 1) * size]) for at in range(5))
    row = {
        "Pages a second": f"{count / usage.seconds:.0f}",
        "Peak MB in each fifth": ", ".join(f"{one:.0f}" for one in peaks),
    }
    print_table("2 GB archive", {f"{count:,} records": row})


def main() -> None:
    pages = corpora.sample_bodies(corpora.folder_argument(__doc__), 1200)
    with tempfile.TemporaryDirectory() as name:
        speed(Path(name), pages)
        memory(Path(name), pages)


if __name__ == "__main__":
    main()
