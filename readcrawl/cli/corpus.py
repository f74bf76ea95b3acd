"""`readcrawl corpus`."""

import shutil
import signal
import sys
import time
from contextlib import suppress
from typing import Any

import click

from readcrawl.cli.scrapy_options import given, page_options, tell
from readcrawl.model import STOPPED_STATUS, Unavailable

_SECONDS_BETWEEN_LOGGED_LINES = 60


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@click.option("-O", "out", metavar="FOLDER", required=True, help="A folder, or an s3:// address.")
@click.option("--base", metavar="ADDRESS", help="What a list's paths are under.")
@click.option("--on", type=click.Choice(["local", "slurm", "ray"]), default="local")
@click.option("--workers", type=click.IntRange(1), metavar="N", help="How many cores to use.")
@click.option("--near-copies", is_flag=True, help="Mark near copies across the corpus.")
@click.option("--fields", metavar="A,B", help="Write only these fields, which is faster.")
@click.option("--markdown", is_flag=True, help="Fill in the markdown field.")
@click.option("--lang", metavar="en,de", help="Keep only texts in these languages.")
@click.option("--sites", metavar="FILE", help="Rules for sites, in TOML.")
@click.option("--limit", metavar="N", help="For a trial: the most captures of each archive.")
@click.option("--timeout", metavar="SECONDS", help="How long one page may take.")
@page_options
def corpus(
    inputs: tuple[str, ...],
    out: str,
    base: str | None,
    on: str,
    workers: int | None,
    near_copies: bool,
    **options: Any,
) -> None:
    """Turn many web archives into a folder of Parquet files.

    INPUT is an archive, a folder, a glob, an s3:// or https:// address, or a list of paths such as
    Common Crawl's warc.paths.gz. After a stop of any kind, the same command goes on.
    """
    from readcrawl.corpus.run import Run
    from readcrawl.saved.options import Options

    checked, line = Options.checked(**given(options)), _ProgressLine()
    run = Run(out, on, workers, line.show)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        summary = run.build(list(inputs), base, checked, near_copies=near_copies)
    except (KeyboardInterrupt, Unavailable, OSError) as error:
        line.clear()
        is_stopped = isinstance(error, KeyboardInterrupt)
        why = "Stopped. Run the same command again to go on" if is_stopped else f"Error: {error}"
        run.executors.stop()
        tell("\n".join(filter(None, (why, run.executors.left_running))))
        sys.exit(STOPPED_STATUS if is_stopped else 1)
    line.clear()
    tell(summary.text())
    sys.exit(0 if summary.has_succeeded else 1)


class _ProgressLine:
    """A terminal has one line that changes, and a log has a line each minute."""

    def __init__(self) -> None:
        self._logged_at = time.monotonic() - _SECONDS_BETWEEN_LOGGED_LINES + 5

    def show(self, text: str) -> None:
        if sys.stderr.isatty():
            self.clear()
            tell(text[: shutil.get_terminal_size().columns - 1], end="")
        elif time.monotonic() - self._logged_at >= _SECONDS_BETWEEN_LOGGED_LINES:
            self._logged_at = time.monotonic()
            tell(text)

    def clear(self) -> None:
        if sys.stderr.isatty():
            with suppress(OSError):
                sys.stderr.write("\r\x1b[K")
