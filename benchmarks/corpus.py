"""`readcrawl corpus` beside datatrove with trafilatura: CPU, storage and memory."""

import ctypes
import io
import os
import sys
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pyarrow.parquet as pq
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from benchmarks import corpora
from benchmarks.processes import Usage, measure, readcrawl_command
from benchmarks.tables import print_table

# The most that the text alone may take of the peer's CPU time.
CPU_SHARE = 1 / 3
# The most that memory may grow over ten times the input.
GROWTH = 1.25
SMALL_PAGES = 300

_PEER = Path(__file__).with_name("peers") / "datatrove_pipeline.py"
_PR_SET_CHILD_SUBREAPER = 36
_TRAFILATURA, _TEXT = "datatrove with trafilatura", "`corpus`, text alone"


def write_archives(folder: Path, files: list[list[bytes]]) -> None:
    """As in Common Crawl, each record names its type, which spares datatrove a guess."""
    folder.mkdir()
    identified = {"WARC-Identified-Payload-Type": "text/html"}
    for name, pages in enumerate(files):
        with (folder / f"{name}.warc.gz").open("wb") as file:
            writer = WARCWriter(file)
            for number, body in enumerate(pages):
                record = writer.create_warc_record(
                    f"https://archived.test/{name}/{number}",
                    "response",
                    io.BytesIO(body),
                    warc_headers_dict=identified,
                    http_headers=StatusAndHeaders(
                        "200 OK", [("Content-Type", "text/html")], "HTTP/1.1"
                    ),
                )
                writer.write_record(record)


def _measure_tree(command: list[str], folder: Path) -> Usage:
    """Also counts the CPU time of processes that their own parents never waited for."""
    if ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0):
        raise OSError("cannot adopt orphans")
    before = sum(os.times()[2:4])
    usage = measure(command, folder)
    with suppress(ChildProcessError):
        while True:
            os.wait()
    return replace(usage, cpu_seconds=sum(os.times()[2:4]) - before)


def _corpus(archives: str, out: str, *options: str) -> list[str]:
    return readcrawl_command(f"corpus {archives} -O {out} --workers 1", *options)


def _articles(out: Path, pages: int) -> int:
    count = sum(pq.read_metadata(path).num_rows for path in out.glob("articles/*.parquet"))
    if count < 0.9 * pages:
        raise SystemExit(f"{out.name}: only {count} articles from {pages} pages")
    return count


def _size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.iterdir())


def cost(folder: Path, pages: list[bytes]) -> bool:
    write_archives(folder / "pages", [pages])
    (start := folder / "start").mkdir()
    write_archives(start / "pages", [pages[:1]])
    peer = [sys.executable, str(_PEER)]
    runs = {
        _TRAFILATURA: ("peer", [*peer, "trafilatura", "pages", "peer"]),
        _TEXT: ("text", _corpus("pages", "text", "--fields", "url,textContent")),
        "`corpus`, all fields": ("all", _corpus("pages", "all")),
        "`corpus --near-copies`": ("near", _corpus("pages", "near", "--near-copies")),
        "datatrove with our `Reader`, text alone": (
            "reader",
            [*peer, "readcrawl", "pages", "reader"],
        ),
    }
    cpu, rows = {}, {}
    for name, (out, command) in runs.items():
        cpu[name] = _measure_tree(command, folder).cpu_seconds
        start_up = _measure_tree(command, start).cpu_seconds
        rows[name] = {
            "CPU ms a page": f"{1000 * cpu[name] / len(pages):.1f}",
            "Share of the first": f"{cpu[name] / cpu[_TRAFILATURA]:.2f}",
            "Start-up, s": f"{start_up:.1f}",
            "CPU ms without it": f"{1000 * (cpu[name] - start_up) / (len(pages) - 1):.1f}",
            "Articles": f"{_articles(folder / out, len(pages)):,}",
            "Parquet bytes a page": f"{_size(folder / out / 'articles') / len(pages):,.0f}",
        }
    print_table(f"{len(pages):,} pages", rows)
    others = {"The archives": folder / "pages", "The report": folder / "all/report"}
    rows = {name: {"Bytes a page": f"{_size(at) / len(pages):,.0f}"} for name, at in others.items()}
    print_table("Storage", rows)
    return cpu[_TEXT] <= CPU_SHARE * cpu[_TRAFILATURA]


def memory(folder: Path, pages: list[bytes]) -> bool:
    """The same pages repeat, so that only the amount differs."""
    inputs = {
        f"{len(pages)} pages": [pages],
        "Ten such files": [pages] * 10,
        "One file, ten times as large": [pages * 10],
    }
    peaks: dict[str, dict[str, float]] = {}
    for number, (name, files) in enumerate(inputs.items()):
        archives, out = f"archives{number}", f"out{number}"
        write_archives(folder / archives, files)
        # The second run finds the reading done, so it only marks the copies.
        peaks[name] = {
            stage: measure(_corpus(archives, out, *options), folder).peak_megabytes
            for stage, options in {"Reading": [], "Near copies": ["--near-copies"]}.items()
        }
        _articles(folder / out, sum(map(len, files)))
    rows = {name: {stage: f"{mb:.0f}" for stage, mb in row.items()} for name, row in peaks.items()}
    print_table("Peak MB", rows)
    small, *large = peaks.values()
    return all(row[stage] <= GROWTH * small[stage] for row in large for stage in small)


def main() -> None:
    source = corpora.folder_argument(__doc__)
    pages = [page.body() for page in corpora.load(source, "wcxb")]
    with tempfile.TemporaryDirectory() as name:
        met = {
            "CPU time": cost(Path(name), pages),
            "memory": memory(Path(name), corpora.sample_bodies(source, SMALL_PAGES)),
        }
    if missed := [target for target, is_met in met.items() if not is_met]:
        sys.exit(f"above the ceiling: {', '.join(missed)}")


if __name__ == "__main__":
    main()
