import asyncio
import os
import socket
from unittest import mock

import psutil
import pytest

from readcrawl.extraction.job import Job
from readcrawl.model import Outcome
from readcrawl.workers.pool import ExtractionPool
from readcrawl.workers.processes import Worker, head_start
from tests.pdfs import paragraph, pdf
from tests.site import article

JOB = Job(article(), "https://example.org/", "text/html", "auto", 250, False)


def workers():
    return [one for one in psutil.Process().children() if "worker" in " ".join(one.cmdline())]


def worker():
    (process,) = workers()
    return process


class Fatal:
    """Ends the process that unpickles it."""

    def __reduce__(self):
        return os._exit, (1,)


@pytest.mark.parametrize(
    ("job", "mishap", "outcome"),
    [
        (JOB, "stuck", Outcome.TIMEOUT),
        (JOB, "killed", None),
        (Fatal(), "killed", Outcome.NOT_ARTICLE),
    ],
)
def test_a_worker_that_fails_costs_at_most_its_own_page(job, mishap, outcome):
    async def run():
        pool = ExtractionPool(1, deadline=3)
        await pool.extract(JOB)
        stuck = worker()
        stuck.suspend()
        results = asyncio.gather(*map(pool.extract, (job, JOB, JOB)))
        await asyncio.sleep(0.1)
        if mishap == "killed":
            stuck.kill()
        values = [result.value for result in await results]
        pool.close()
        return values

    first, *others = asyncio.run(run())
    assert getattr(first, "outcome", None) == outcome
    assert [one.title for one in others] == ["The cable ferry"] * 2


def test_a_worker_that_dies_while_idle_costs_nothing():
    async def run():
        pool = ExtractionPool(1, deadline=20)
        await pool.extract(JOB)
        worker().kill()
        await asyncio.sleep(0.5)
        result = await pool.extract(JOB)
        pool.close()
        return result

    assert asyncio.run(run()).value.title == "The cable ferry"


def test_closing_ends_a_stuck_worker_and_starts_no_other():
    async def run():
        pool = ExtractionPool(1, deadline=600)
        await pool.extract(JOB)
        worker().suspend()
        results = asyncio.gather(pool.extract(JOB), pool.extract(JOB))
        await asyncio.sleep(0.1)
        pool.close()
        return await results

    assert [result.value.outage for result in asyncio.run(run())] == [True, True]
    assert not workers()


def test_a_pool_takes_over_an_early_worker_and_ends_the_spare_ones():
    before = set(psutil.Process().children())
    with head_start():
        early = set(psutil.Process().children()) - before
        pool = ExtractionPool(1, deadline=20)
        assert asyncio.run(pool.extract(JOB)).value.title == "The cable ferry"
        assert worker() in early
        pool.close()


def test_early_workers_end_if_no_pool_takes_them():
    before = set(psutil.Process().children())
    with head_start():
        assert set(psutil.Process().children()) > before
    assert set(psutil.Process().children()) == before


class Greedy:
    """A job whose page takes 2 GB to look at."""

    def __reduce__(self):
        return eval, ("type('Job', (), {'sources': property(lambda _: bytearray(2 << 30))})()",)


def test_a_page_that_takes_too_much_memory_is_too_large():
    async def run():
        pool = ExtractionPool(1, deadline=20)
        results = [await pool.extract(job) for job in (Greedy(), JOB)]
        pool.close()
        return [result.value for result in results]

    refused, following = asyncio.run(run())
    assert refused.outcome is Outcome.TOO_LARGE
    assert "1,024 MB of memory" in refused.detail
    assert following.title == "The cable ferry"


def test_a_pdf_gets_time_for_each_of_its_pages():
    book = Job(pdf(*[paragraph()] * 400), None, None, "auto", 250, False)
    short = Job(pdf(paragraph()), None, None, "auto", 250, False)
    process = Worker()
    try:
        process.run(short, 20)
        with mock.patch.object(socket.socket, "settimeout") as settimeout:
            for job in (book, JOB):
                process.run(job, 20)
    finally:
        process.stop()
    assert [call.args[0] for call in settimeout.call_args_list] == [20, 40, 20]
