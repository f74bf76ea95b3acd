"""Kills at drawn moments. ENDURANCE_ROUNDS says how many times each test runs."""

import os
import random
import signal
import threading
import time
from contextlib import suppress
from dataclasses import replace

import psutil
import pyarrow.parquet as pq
import pytest

from tests.corpus.remotes import Files, InTurn, archive, copies_in, rows_in, urls_of
from tests.running import descendants, processes_of, wait_until

SEEDS = range(int(os.environ.get("ENDURANCE_ROUNDS", "1")))
PAGES = 30
# Each round has its second kill in the next of these.
LATER_STAGES = ("mark", "match", "sketch")

pytestmark = pytest.mark.parametrize("seed", SEEDS)


class Corpus:
    """Two tasks of one archive each. The server holds the second back until `may_finish`."""

    def __init__(self, workspace, web, chance):
        self._workspace, self._out, self._chance = workspace, workspace.folder / "out", chance
        self.may_finish, self.process = threading.Event(), None
        # The reader looks far ahead, so it starts a worker only when it has most of the archive.
        held = InTurn(
            lambda reply: replace(reply, cut=len(reply.body) - 100),
            then=lambda reply: self.may_finish.wait(60) and reply,
        )
        self._inputs = [
            web.add("/a.warc.gz", archive("a", PAGES)),
            web.add("/b.warc.gz", archive("b", PAGES), held),
        ]

    def start(self, *options):
        command = ["readcrawl", "corpus", *self._inputs, "-O", "out", "--workers", 2, *options]
        self.process = self._workspace.spawn(command, self._workspace.folder / "log")

    def wait_for_a_moment_in(self, stage):
        """A task opens its log when its imports are done. Only reading then takes long."""
        logs = self._out / ".readcrawl" / stage / "logs"
        while not any(logs.glob("*")):
            assert self.process.poll() is None or any(logs.glob("*")), self.log
            time.sleep(0.005)
        time.sleep(self._chance.random() * (1.5 if stage == "read" else 0.05))

    def tasks_in(self, stage):
        found = []
        with suppress(psutil.NoSuchProcess):
            for task in descendants(self.process, "corpus.on_local"):
                with suppress(psutil.Error):
                    found += [task] * any(f"/{stage}/logs/" in f.path for f in task.open_files())
        return found

    def kill_one(self, find):
        """Says whether there was one."""
        for process in self._chance.sample(found := find(), len(found)):
            with suppress(psutil.NoSuchProcess):
                process.kill()
                return True
        return False

    @property
    def log(self):
        return (self._workspace.folder / "log").read_text()

    def end(self):
        status = self.process.wait(150)
        wait_until(lambda: not processes_of(self._workspace.folder))
        self.assert_whole()
        return status

    def assert_whole(self):
        # The report also has a row for the image, and one for the archive itself.
        for folder, rows in (("articles", PAGES), ("report", PAGES + 2)):
            for path in (self._out / folder).glob("*"):
                assert pq.read_table(path.open("rb"), use_threads=False).num_rows == rows
        assert (self._out / "README.md").read_text().endswith("-->\n")

    def assert_finishes(self, *, with_copies):
        assert self.end() == 0 and "Traceback" not in self.log, self.log
        urls = urls_of("ab", PAGES)
        assert [row["url"] for row in rows_in(self._out / "articles")] == urls
        report = rows_in(self._out / "report")
        assert [row["url"] for row in report if row["outcome"] == "ok"] == urls
        assert f"It has {len(urls)} articles" in (self._out / "README.md").read_text()
        if with_copies:
            assert copies_in(self._out) == {urls[-1]: urls[PAGES - 1]}


@pytest.fixture
def corpus(request, workspace):
    """The test's name holds its seed."""
    with Files() as web:
        corpus = Corpus(workspace, web, random.Random(request.node.name))
        yield corpus
        corpus.may_finish.set()
        corpus.process.kill()


def test_the_same_command_goes_on_after_kills(corpus, seed):
    corpus.start("--near-copies")
    corpus.wait_for_a_moment_in("read")
    corpus.process.kill()
    # The server still holds the second task, so that can only have ended with its command.
    assert corpus.end() == -signal.SIGKILL
    corpus.may_finish.set()
    corpus.start("--near-copies")
    corpus.wait_for_a_moment_in(LATER_STAGES[seed % 3])
    corpus.process.kill()
    corpus.end()
    corpus.start("--near-copies")
    corpus.assert_finishes(with_copies=True)


def test_killed_tasks_run_again(corpus, seed):
    corpus.start("--near-copies")
    corpus.wait_for_a_moment_in("read")
    wait_until(lambda: corpus.kill_one(lambda: corpus.tasks_in("read")))
    corpus.may_finish.set()
    corpus.wait_for_a_moment_in(stage := LATER_STAGES[(seed + 1) % 3])
    corpus.kill_one(lambda: corpus.tasks_in(stage))
    corpus.assert_whole()
    corpus.assert_finishes(with_copies=True)


def test_a_killed_extraction_worker_costs_no_page(corpus, seed):
    corpus.start()
    corpus.wait_for_a_moment_in("read")
    wait_until(lambda: corpus.kill_one(lambda: descendants(corpus.process, "workers.worker")))
    corpus.may_finish.set()
    corpus.assert_finishes(with_copies=False)
