"""500 pages that only a browser can read: does memory grow, and is anything left behind?"""

import json
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.loopback import serving
from benchmarks.processes import measure, readcrawl_command
from tests.running import processes_of
from tests.site import shell

PAGES, HOSTS, PARTS = 500, 50, 5


def main() -> None:
    with serving([shell("fill()").encode()], HOSTS) as hosts, tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "urls.txt").write_text("\n".join(hosts.urls(PAGES)))
        usage = measure(readcrawl_command("crawl urls.txt -O out.jsonl"), folder)
        articles = [json.loads(line) for line in (folder / "out.jsonl").read_bytes().splitlines()]
        time.sleep(2)
        left = processes_of(folder)
    size = len(usage.megabytes) // PARTS
    parts = [f"{median(usage.megabytes[n * size : (n + 1) * size]):.0f}" for n in range(PARTS)]
    print(
        f"\nRendered {sum(one['rendered'] for one in articles)} of {PAGES} pages,"
        f" {PAGES / usage.seconds:.1f} a second. MB in each fifth of the run: {', '.join(parts)}."
        f" Processes left: {len(left)}"
    )
    if left or len(articles) < PAGES:
        raise SystemExit("a page was lost or a process was left")


if __name__ == "__main__":
    main()
