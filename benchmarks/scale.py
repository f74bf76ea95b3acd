"""Whether a page costs more in a list of 100,000 than in one of 10,000."""

import tempfile
from itertools import product
from pathlib import Path

from benchmarks import corpora
from benchmarks.crawl import crawl
from benchmarks.loopback import serving
from benchmarks.tables import print_table
from tests.site import article

HOSTS = 500


def main() -> None:
    kinds = {
        # On small pages the cost of extraction does not hide that of the bookkeeping.
        "small": [article(f"crossing {n}").encode() for n in range(1000)],
        "real": corpora.sample_bodies(corpora.folder_argument(__doc__)),
    }
    rows = {}
    for kind, count in product(kinds, (10_000, 100_000)):
        with serving(kinds[kind], HOSTS) as hosts, tempfile.TemporaryDirectory() as name:
            Path(name, "urls.txt").write_text("\n".join(hosts.urls(count)))
            usage = crawl(Path(name))
        rows[f"{count:,} {kind} pages"] = {
            "CPU ms a page": f"{1000 * usage.cpu_seconds / count:.2f}",
            "Peak MB": f"{usage.peak_megabytes:.0f}",
            "Seconds to the first row": f"{usage.seconds_to_report:.1f}",
        }
    print_table("Addresses", rows)


if __name__ == "__main__":
    main()
