"""Crawls the WCXB pages from loopback hosts, cold and then from the cache."""

import argparse
import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks import corpora
from benchmarks.loopback import serving
from benchmarks.processes import measure

HOSTS = 200


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds wcxb/")
    pages = [page.body() for page in corpora.load(parser.parse_args().corpora, "wcxb")]
    with serving(pages, HOSTS) as hosts, tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "urls.txt").write_text("\n".join(hosts.urls(len(pages))))
        for refresh in ("default", "never"):
            before = hosts.page_requests.value
            command = f"-m readcrawl crawl urls.txt --render never --report r --refresh {refresh}"
            usage = measure([sys.executable, *command.split()], folder)
            rows = [json.loads(row) for row in (folder / "r").read_bytes().splitlines()]
            print(
                f"refresh={refresh}: {len(rows)} rows {dict(Counter(r['outcome'] for r in rows))},"
                f" {hosts.page_requests.value - before} pages asked for,"
                f" {len(rows) / usage.seconds:.0f} pages/s, peak {usage.peak_megabytes:.0f} MB"
            )


if __name__ == "__main__":
    main()
