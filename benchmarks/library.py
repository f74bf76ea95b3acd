"""The real server with 100,000 saves of 10,000 pages, and 1,000 users saving one URL."""

import os
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import httpx
from sqlalchemy import func, insert, select, text

import readcrawl
from benchmarks import corpora
from benchmarks.loopback import Hosts, serving
from benchmarks.processes import measure, readcrawl_command, running_server
from readcrawl.library.accounts import Accounts
from readcrawl.store import pages, revisions, saves, schema, tags
from readcrawl.store.database import Database, configured_url

PAGES, USERS, SAVES_EACH, SAMPLES = 10_000, 1000, 90, 300
QUERIES = ("the", "software", "climate change", "python function", "recipe chicken", "zzzzqq")
PASSWORD = "a benchmark's password"
ORDERS = ("newest", "oldest", "shortest", "longest")
SCREENS: dict[str, dict[str, str]] = {
    "Unread": {},
    "Archive": {"view": "archive"},
    "Not fetched": {"view": "failed"},
    "A site": {"site": "site7.example"},
    "A tag that half have": {"tag": "Common"},
    "A reading time": {"length": "medium"},
    "Site, tag and reading time": {"site": "site8.example", "tag": "common", "length": "short"},
    "A word that all have": {"q": "the"},
    "Two words": {"q": "climate change"},
    "A common phrase of two words": {"q": '"of the"'},
    "A common phrase of three": {"q": '"one of the"'},
    "A rare phrase of common words": {"q": '"to be or not to be"'},
}


def fill(database: Database, folder: Path) -> list[str]:
    """Returns a token for each user. The first has saved every page, which is the slowest case."""
    articles = [readcrawl.extract(page.html()) for page in corpora.load(folder, "wcxb")[::2]]
    accounts, chance = Accounts(database), random.Random(1)
    users = [accounts.add(f"user{n}", None if n else PASSWORD) for n in range(USERS + 1)]
    with database.writing() as db:
        page_ids = [pages.obtain(db, _url(number)).id for number in range(PAGES)]
        shown = []
        for number, page_id in enumerate(page_ids):
            article = replace(articles[number % len(articles)], url=_url(number))
            shown.append({"revision_id": revisions.add(db, article, is_private=False)})
            pages.change(db, page_id, status="ready", checked_at=time.time(), **shown[-1])
        for user in users:
            numbers = chance.sample(range(PAGES), PAGES if user is users[0] else SAVES_EACH)
            rows = [
                saves.new_row(user.id, page_ids[n], _url(n), 1e9 + n)
                | shown[n]
                | {"awaits_version": False, "archived": n % 5 == 0}
                for n in numbers
            ]
            db.execute(insert(schema.saves), rows)
        own = saves.ids_of(db, users[0].id)
        names = {one: [f"topic{one % 200}", *["common"] * (one % 2)] for one in own}
        tags.add(db, users[0].id, names)
        db.execute(
            text("INSERT INTO versions SELECT id, revision_id, 'saved', saved_at FROM saves")
        )
        db.execute(text("ANALYZE"))
    return [accounts.new_token(user, "benchmark")[1] for user in users]


def latencies(client: httpx.Client, tokens: list[str]) -> None:
    chance = random.Random(2)

    def ask(method: str, token: str, **options: object) -> httpx.Response:
        headers = {"Authorization": f"Bearer {token}"}
        return client.request(
            method, "/api/v1/saves", headers=headers, **options
        ).raise_for_status()

    work: dict[str, Callable[[str], object]] = {
        "Listing": lambda token: ask("GET", token, params={"archived": False}),
        "Searching": lambda token: ask("GET", token, params={"q": chance.choice(QUERIES)}),
        "Saving a known page": lambda token: ask(
            "POST", token, json={"url": _url(chance.randrange(PAGES))}
        ),
    }
    print(
        f"| 95th percentile, ms | A user with {SAVES_EACH} saves | With {PAGES:,} |\n|---|---|---|"
    )
    for name, call in work.items():
        cells = []
        for whose in (tokens[1:], tokens[:1]):
            times = []
            for _ in range(SAMPLES):
                started = time.perf_counter()
                call(chance.choice(whose))
                times.append(1000 * (time.perf_counter() - started))
            cells.append(f"{statistics.quantiles(times, n=20)[-1]:.0f}")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def first_screens(origin: str) -> None:
    """The reader's list as HTML, with its count, for the user who has saved every page."""
    print(f"\n| First screen, 95th percentile, ms | {' | '.join(ORDERS)} |\n|{'---|' * 5}")
    with httpx.Client(base_url=origin, trust_env=False, timeout=60) as browser:
        browser.post("/login", data={"name": "user0", "password": PASSWORD})

        def load(parameters: dict[str, str]) -> float:
            reply = browser.get("/", params=parameters).raise_for_status()
            return 1000 * reply.elapsed.total_seconds()

        for name, screen in SCREENS.items():
            times = [[load(screen | {"sort": order}) for _ in range(40)] for order in ORDERS]
            cells = [f"{statistics.quantiles(some, n=20)[-1]:.0f}" for some in times]
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


def one_page_for_all(
    client: httpx.Client, tokens: list[str], hosts: Hosts, database: Database
) -> None:
    def count() -> int:
        with database.reading() as db:
            return db.scalar(select(func.count()).select_from(schema.revisions))

    def save(token: str) -> None:
        body = {"url": f"{hosts.urls(1)[0]}?utm_id={token[-6:]}"}
        client.post(
            "/api/v1/saves", json=body, headers={"Authorization": f"Bearer {token}"}
        ).raise_for_status()

    before = count()
    with ThreadPoolExecutor(32) as callers:
        list(callers.map(save, tokens))
    time.sleep(3)
    print(
        f"\n{len(tokens):,} users, one URL: {hosts.page_requests.value} download,"
        f" {count() - before} stored copy"
    )


def importing(database: Database, folder: Path) -> None:
    rows = (
        f"Story {n},{_url(PAGES + n)},{1_600_000_000 + n},one|two,unread" for n in range(20_000)
    )
    (folder / "pocket.csv").write_text("\n".join(["title,url,time_added,tags,status", *rows]))
    Accounts(database).add("newcomer", None)
    usage = measure(readcrawl_command("import pocket.csv --user newcomer"), folder)
    print(f"Importing 20,000 rows: {usage.seconds:.1f} s")


def _url(number: int) -> str:
    return f"https://site{number % 500}.example/story/{number}"


def main() -> None:
    folder = corpora.folder_argument(f"{__doc__} Set READCRAWL_DATABASE_URL for PostgreSQL.")
    page = corpora.load(folder, "wcxb")[0].body()
    with serving([page], 1) as hosts, tempfile.TemporaryDirectory() as home:
        os.environ["READCRAWL_HOME"] = home
        with closing(Database(configured_url())) as database:
            if Accounts(database).names():
                raise SystemExit("give the benchmark an empty database")
            tokens = fill(database, folder)
            # By default the thousandth save would start a refresh, and so a second request.
            command = readcrawl_command("serve --port 0 --refresh-every 0")
            with (
                running_server(command, Path(home)) as origin,
                httpx.Client(base_url=origin, trust_env=False, timeout=60) as client,
            ):
                latencies(client, tokens)
                first_screens(origin)
                one_page_for_all(client, tokens[1:], hosts, database)
            importing(database, Path(home))


if __name__ == "__main__":
    main()
