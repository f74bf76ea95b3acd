"""The function calls that extraction makes for a fixed set of pages, in Python and in C.

A machine's load cannot move the count. The run fails if it is above its ceiling.
"""

import cProfile
import sys
from concurrent.futures import ProcessPoolExecutor

from benchmarks import corpora
from benchmarks.corpora import LabelledPage
from benchmarks.tables import print_table
from readcrawl.extraction.job import Job
from readcrawl.extraction.verdict import judge
from readcrawl.model import ALL_FIELDS

CHOICES = {"all fields": ALL_FIELDS, "textContent": frozenset(["textContent"])}
# For a page, with CPython 3.11.
CEILINGS = {"all fields": 37_500, "textContent": 26_500}
# They are spread evenly through wcxb.
PAGES = """
    0001 0037 0074 0110 0150 0188 0226 0262 0299 0335 0372 0408 0446 0481 0518 0556 0598 0637
    0675 0717 1708 2789 2863 2920 3002 3065 4076 4148 4246 4295 4397 4476 4563 4629 4704 4845
""".split()


def calls_for_a_page(
    pages: list[LabelledPage], others: list[LabelledPage], fields: frozenset[str]
) -> float:
    def job(body: bytes, url: str) -> Job:
        return Job(body, url, "text/html; charset=utf-8", "auto", 250, False, fields=fields)

    jobs = [job(page.body(), page.url) for page in pages]
    # A worker loads the model and compiles its patterns only once, so that is not counted.
    for page in others:
        judge(job(page.body(), page.url))
    with cProfile.Profile() as profile:
        for one in jobs:
            judge(one)
    return sum(function.callcount for function in profile.getstats()) / len(jobs)


def main() -> None:
    wcxb = {page.name: page for page in corpora.load(corpora.folder_argument(__doc__), "wcxb")}
    pages = [wcxb.pop(name) for name in PAGES]
    others = [wcxb[name] for name in sorted(wcxb)[::40]]
    # Each choice has a process of its own, so that neither finds the other's caches filled.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        counts = {
            choice: pool.submit(calls_for_a_page, pages, others, fields).result()
            for choice, fields in CHOICES.items()
        }
    rows = {
        choice: {"Counted": f"{count:,.0f}", "Ceiling": f"{CEILINGS[choice]:,}"}
        for choice, count in counts.items()
    }
    print_table(f"Calls for a page, on {len(pages)} pages", rows)
    if above := [choice for choice, count in counts.items() if count > CEILINGS[choice]]:
        sys.exit(f"above the ceiling: {', '.join(above)}")


if __name__ == "__main__":
    main()
