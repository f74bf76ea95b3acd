"""What wallabag's apps ask of the real server, for a user with 10,000 saves."""

import os
import statistics
import tempfile
import time
from contextlib import closing
from datetime import datetime
from pathlib import Path

import httpx

from benchmarks import corpora
from benchmarks.library import PAGES, fill
from benchmarks.processes import readcrawl_command, running_server
from readcrawl.library.accounts import Accounts
from readcrawl.store.database import Database, configured_url

PER_PAGE, SAMPLES = 300, 33


def syncs(client: httpx.Client) -> None:
    def timed(**query: int | str) -> tuple[float, httpx.Response]:
        started = time.perf_counter()
        reply = client.get("/wallabag/api/entries.json", params=query).raise_for_status()
        return 1000 * (time.perf_counter() - started), reply

    latest = timed(sort="updated", perPage=1)[1].json()["_embedded"]["items"][0]["updated_at"]
    since = int(datetime.fromisoformat(latest).timestamp())
    work: dict[str, tuple[int, list[dict[str, int | str]]]] = {
        f"A page of {PER_PAGE} entries with their text": (
            PER_PAGE,
            [{"perPage": PER_PAGE, "page": 1 + n} for n in range(SAMPLES)],
        ),
        "A sync with no changes": (0, [{"since": since, "sort": "updated", "order": "asc"}] * 100),
    }
    print(f"| Among {PAGES:,} saves | Median, ms | 95th percentile | MB |\n|---|---|---|---|")
    for name, (entries, queries) in work.items():
        times, sizes = [], []
        for query in queries:
            taken, reply = timed(**query)
            items = reply.json()["_embedded"]["items"]
            assert len(items) == entries and all(one["content"] is not None for one in items)
            times.append(taken)
            sizes.append(len(reply.content) / 1e6)
        median, slow = statistics.median(times), statistics.quantiles(times, n=20)[-1]
        print(f"| {name} | {median:.0f} | {slow:.0f} | {statistics.mean(sizes):.1f} |", flush=True)


def main() -> None:
    folder = corpora.folder_argument(f"{__doc__} Set READCRAWL_DATABASE_URL for PostgreSQL.")
    with tempfile.TemporaryDirectory() as home:
        os.environ["READCRAWL_HOME"] = home
        with closing(Database(configured_url())) as database:
            if Accounts(database).names():
                raise SystemExit("give the benchmark an empty database")
            headers = {"Authorization": f"Bearer {fill(database, folder)[0]}"}
        command = readcrawl_command("serve --port 0 --refresh-every 0")
        with (
            running_server(command, Path(home)) as origin,
            httpx.Client(base_url=origin, headers=headers, trust_env=False, timeout=60) as client,
        ):
            syncs(client)


if __name__ == "__main__":
    main()
