import asyncio

import psutil
import pytest

from readcrawl.crawl.pool import ExtractionPool
from readcrawl.extraction.job import Job
from readcrawl.model import Outcome
from tests.site import article

JOB = Job(article(), "https://example.org/", "text/html", "auto", 250, False)


def worker():
    (process,) = (one for one in psutil.Process().children() if "worker" in " ".join(one.cmdline()))
    return process


@pytest.mark.parametrize(
    ("killed", "outcome"), [(False, Outcome.TIMEOUT), (True, Outcome.NOT_ARTICLE)]
)
def test_a_stuck_or_dead_worker_costs_one_page(killed, outcome):
    async def run():
        pool = ExtractionPool(1, deadline=3)
        await pool.extract(JOB)
        stuck = worker()
        stuck.suspend()
        results = asyncio.gather(*(pool.extract(JOB) for _ in range(3)))
        await asyncio.sleep(0.1)
        if killed:
            stuck.kill()
        values = [result.value for result in await results]
        await pool.close()
        return values

    lost, *others = asyncio.run(run())
    assert lost.outcome == outcome
    assert [one.title for one in others] == ["The cable ferry"] * 2


def test_a_worker_that_dies_while_idle_costs_nothing():
    async def run():
        pool = ExtractionPool(1, deadline=20)
        await pool.extract(JOB)
        worker().kill()
        await asyncio.sleep(0.5)
        result = await pool.extract(JOB)
        await pool.close()
        return result

    assert asyncio.run(run()).value.title == "The cable ferry"
