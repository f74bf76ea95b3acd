"""`readcrawl read` of a local file, in a new process each time."""

import tempfile
from pathlib import Path
from statistics import median

from benchmarks import corpora
from benchmarks.processes import measure, readcrawl_command


def main() -> None:
    pages, seconds = corpora.sample_bodies(corpora.folder_argument(__doc__))[::25], []
    with tempfile.TemporaryDirectory() as name:
        for page in pages:
            Path(name, "page.html").write_bytes(page)
            seconds.append(measure(readcrawl_command("read page.html"), Path(name)).seconds)
    print(f"\nRead in {median(seconds):.2f} s, slowest of {len(pages)} {max(seconds):.2f} s")


if __name__ == "__main__":
    main()
