"""Running one part on one node, to its end."""

import asyncio
import json
import time
import uuid
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

from readcrawl.crawl.cluster.node import PROJECT, Node, NodeError
from readcrawl.crawl.cluster.part_spider import encode_task, from_item
from readcrawl.crawl.run.ledger import Fetched, Task

T = TypeVar("T")

_POLL = 0.5


class JobFailed(Exception):
    """The node is there, but the job did not finish."""


class NodeJob:
    def __init__(
        self, node: Node, tasks: list[Task], options: list[tuple[str, str]], patience: float
    ) -> None:
        self.done = 0
        self._unknown = 0
        self.node, self.tasks, self._options, self._patience = node, tasks, options, patience
        self._id = uuid.uuid4().hex

    async def run(self) -> list[tuple[int, Fetched]]:
        """Returns all of the part's results or none, so that a second try doubles nothing."""
        node, tasks = self.node, "\n".join(map(encode_task, self.tasks))
        form = [("project", PROJECT), ("spider", "part"), ("jobid", self._id), ("tasks", tasks)]
        try:
            await self._patiently(lambda: self._schedule(form + self._options))
            while await self._patiently(self._is_unfinished):
                await asyncio.sleep(_POLL)
        except (asyncio.CancelledError, NodeError):
            with suppress(NodeError, TimeoutError):
                async with asyncio.timeout(2):
                    await node.call("cancel.json", [("project", PROJECT), ("job", self._id)])
            raise
        status = await self._patiently(lambda: node.job_status("part", self._id))
        name = f"job {self._id} on {node.name}"
        if status["state"] != "finished":
            raise JobFailed(f"{name} failed: {status['error'] or 'it was killed'}")
        items = await self._patiently(lambda: node.items("part", self._id))
        try:
            results = dict(from_item(json.loads(line)) for line in items.splitlines())
            return [(task.index, results[task.index]) for task in self.tasks]
        except (ValueError, KeyError, TypeError):
            raise JobFailed(f"{name} gave results that do not fit; deploy it again") from None

    async def _schedule(self, form: list[tuple[str, str]]) -> None:
        # After a lost reply, the job may be there already.
        if await self._state() is None:
            await self.node.call("schedule.json", form)

    async def _state(self) -> str | None:
        state: str | None = (await self.node.call("status.json", job=self._id))["currstate"]
        return state

    async def _is_unfinished(self) -> bool:
        state = await self._state()
        if state == "running":
            self.done = sum((await self.node.job_status("part", self._id))["outcomes"].values())
        # scrapyd forgets a job briefly between its queue and its start, and for good on a restart.
        self._unknown = self._unknown + 1 if state is None else 0
        return state != "finished" and self._unknown < 4

    async def _patiently(self, ask: Callable[[], Awaitable[T]]) -> T:
        give_up = time.monotonic() + self._patience
        while True:
            try:
                return await ask()
            except NodeError:
                if time.monotonic() > give_up:
                    raise
                await asyncio.sleep(_POLL)
