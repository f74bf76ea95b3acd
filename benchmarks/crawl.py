"""Real pages over 200 loopback hosts: cold, again, and beside other ways to do the job."""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import trafilatura

from benchmarks import corpora
from benchmarks.loopback import Hosts, serving
from benchmarks.processes import Usage, measure, readcrawl_command
from benchmarks.tables import print_speeds

HOSTS, ROUNDS = 200, 3


def crawl(folder: Path, *options: str) -> Usage:
    usage = measure(
        readcrawl_command("crawl urls.txt --render never --report report", *options), folder
    )
    outcomes = [json.loads(row)["outcome"] for row in (folder / "report").read_bytes().splitlines()]
    if failed := set(outcomes) - {"ok", "too_short", "not_article"}:
        raise SystemExit(f"the crawl had failures: {failed}")
    return usage


def _scrapy(folder: Path, *options: str) -> Usage:
    spider = str(Path(__file__).with_name("peers") / "plain_spider.py")
    quiet = "-O out.jsonl -L ERROR -s TELNETCONSOLE_ENABLED=0 -s REMOTE_CONTROL_ENABLED=0".split()
    return measure([sys.executable, "-m", "scrapy", "runspider", spider, *quiet, *options], folder)


def _trafilatura(folder: Path) -> Usage:
    """At our pace for each host, not its own five seconds, and allowed to ask loopback."""
    config = Path(trafilatura.__file__).with_name("settings.cfg").read_text()
    config = config.replace("SLEEP_TIME = 5.0", "SLEEP_TIME = 0.5")
    (folder / "cfg").write_text(config.replace("SSRF_PROTECTION = on", "SSRF_PROTECTION = off"))
    program = str(Path(sys.executable).with_name("trafilatura"))
    options = "-i urls.txt -o out --json --with-metadata --config-file cfg".split()
    return measure([program, *options], folder)


def _round(folder: Path, urls: list[str], hosts: Hosts) -> dict[str, Usage]:
    folder.mkdir()
    (folder / "urls.txt").write_text("\n".join(urls))
    runs = {
        "Scrapy with its cache and readability-lxml": lambda: _scrapy(
            folder, "-a", "extract=1", "-s", "HTTPCACHE_ENABLED=1"
        ),
        "trafilatura's command": lambda: _trafilatura(folder),
        "Scrapy, fetching alone": lambda: _scrapy(folder),
        "readcrawl, cold": lambda: crawl(folder),
        "readcrawl again, 304s": lambda: crawl(folder),
        "readcrawl again, hits": lambda: crawl(folder, "--refresh", "never"),
    }
    usages = {}
    for name, run in runs.items():
        before = hosts.page_requests.value
        usages[name] = run()
        asked = hosts.page_requests.value - before
        if (asked > 0) if name.endswith("hits") else (asked < len(urls)):
            raise SystemExit(f"{name}: {asked} requests for {len(urls)} pages")
    shutil.rmtree(folder)
    return usages


def main() -> None:
    pages = corpora.sample_bodies(corpora.folder_argument(__doc__))
    with serving(pages, HOSTS) as hosts, tempfile.TemporaryDirectory() as name:
        urls = hosts.urls(len(pages))
        rounds = [_round(Path(name, "run"), urls, hosts) for _ in range(ROUNDS)]
    print_speeds(len(pages), rounds)


if __name__ == "__main__":
    main()
