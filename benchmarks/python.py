"""The Python calls: `read_many` beside the crawl, and `read` beside a bare download and extract."""

import json
import sys
import tempfile
from pathlib import Path
from statistics import median, quantiles

from benchmarks import corpora
from benchmarks.crawl import HOSTS, ROUNDS, crawl
from benchmarks.loopback import serving
from benchmarks.processes import Usage, measure
from benchmarks.tables import print_table

# It writes what the crawl writes, and is timed with its start and its end, as the crawl is.
_READ_MANY = """
import json, readcrawl
with open("urls.txt") as urls, open("articles.jsonl", "w") as out:
    for result in readcrawl.read_many(urls, render="never"):
        assert result.outcome in ("ok", "too_short", "not_article"), result
        if result.article:
            print(json.dumps(result.article.to_dict()), file=out)
"""
# Each page is on a host of its own, so that no call waits for its host's turn.
_READ_EACH = """
import contextlib, json, time, urllib.request, readcrawl

def bare(url):
    readcrawl.extract(urllib.request.urlopen(url).read(), url)

def read(url):
    with contextlib.suppress(readcrawl.ReadError):
        readcrawl.read(url, render="never", settings={"READCRAWL_MAX_PAGES": 1})

def seconds(call, url):
    started = time.perf_counter()
    call(url)
    return time.perf_counter() - started

with open("urls.txt") as urls, open("seconds.json", "w") as out:
    json.dump([(seconds(bare, url), seconds(read, url)) for url in urls.read().split()], out)
"""


def _folder(parent: str, urls: list[str]) -> Path:
    folder = Path(tempfile.mkdtemp(dir=parent))
    (folder / "urls.txt").write_text("\n".join(urls))
    return folder


def _many(parent: str, urls: list[str]) -> None:
    runs: dict[str, list[Usage]] = {"readcrawl crawl": [], "read_many": []}
    for _ in range(ROUNDS):
        runs["readcrawl crawl"].append(crawl(_folder(parent, urls)))
        runs["read_many"].append(measure([sys.executable, "-c", _READ_MANY], _folder(parent, urls)))
    seconds = {name: median(one.seconds for one in usages) for name, usages in runs.items()}
    rows = {
        name: {
            "Pages a second": f"{len(urls) / seconds[name]:.0f}",
            "Times the crawl": f"{seconds['readcrawl crawl'] / seconds[name]:.2f}",
            "CPU ms a page": f"{1000 * median(one.cpu_seconds for one in usages) / len(urls):.1f}",
            "Peak MB": f"{max(one.peak_megabytes for one in usages):.0f}",
        }
        for name, usages in runs.items()
    }
    print_table(f"{len(urls)} pages, cold", rows)


def _each(parent: str, urls: list[str]) -> None:
    measure([sys.executable, "-c", _READ_EACH], folder := _folder(parent, urls))
    first, *later = json.loads((folder / "seconds.json").read_text())
    series = {
        "urllib and extract": [bare for bare, _ in later],
        "read": [read for _, read in later],
        "What read adds": [read - bare for bare, read in later],
    }
    rows = {
        name: {
            "Median ms": f"{1000 * median(seconds):.1f}",
            "95th percentile": f"{1000 * quantiles(seconds, n=20)[-1]:.1f}",
        }
        for name, seconds in series.items()
    }
    print_table(f"{len(later)} calls after the first, which took {first[1]:.1f} s", rows)


def main() -> None:
    pages = corpora.sample_bodies(corpora.folder_argument(__doc__))
    with serving(pages, HOSTS) as hosts, tempfile.TemporaryDirectory() as parent:
        _many(parent, hosts.urls(len(pages)))
        _each(parent, hosts.urls(HOSTS))


if __name__ == "__main__":
    main()
