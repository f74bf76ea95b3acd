"""What a node runs for `readcrawl dispatch`: fetch each task, and say what came of it."""

import json
from collections.abc import AsyncIterator
from dataclasses import asdict
from typing import Any, Self

from scrapy.crawler import Crawler

from readcrawl.crawl.extracting.stored_results import value_from_json
from readcrawl.crawl.run.ledger import Fetched, Task
from readcrawl.crawl.site_settings import use_sites
from readcrawl.crawl.spiders.arguments import apply_arguments
from readcrawl.crawl.spiders.tasks import Items, TaskSpider
from readcrawl.model import Failure, UsageError
from readcrawl.sites.rules import Sites
from readcrawl.urls import host_of


def encode_task(task: Task) -> str:
    """A line of the argument `tasks`. Nodes neither follow links nor get secrets."""
    own = (task.index, task.url, task.trusted_host, task.may_be_source)
    return json.dumps(own, separators=(",", ":"))


def from_item(item: dict[str, Any]) -> tuple[int, Fetched]:
    value = value_from_json(item["value"])
    return item["index"], Fetched(item["url"], value, item["note"], item["is_private"])


class PartSpider(TaskSpider):
    name = "part"
    tasks: list[Task]

    @classmethod
    def from_crawler(
        cls, crawler: Crawler, tasks: str = "?", rules: str = "{}", **arguments: Any
    ) -> Self:
        # The node's own secrets must not open pages for whoever dispatches.
        crawler.settings.setdict({"READCRAWL_SITES": None, "READCRAWL_COOKIES": None}, "cmdline")
        apply_arguments(arguments, crawler.settings)
        use_sites(crawler.settings, Sites.from_text(rules))
        try:
            decoded = [Task(*json.loads(line)) for line in tasks.splitlines()]
        except (ValueError, TypeError) as error:
            detail = "this spider is for `readcrawl dispatch`; use the article spider"
            raise UsageError(detail) from error
        return super().from_crawler(crawler, tasks=decoded)

    async def start(self) -> AsyncIterator[Any]:
        self.open_frontier()
        for number, task in enumerate(self.tasks):
            self.frontier.add(host_of(task.url), number)
        async for request in self.requests(self.tasks.__getitem__):
            yield request

    def ended(self, task: Task, fetched: Fetched) -> Items:
        outcome = fetched.value.outcome if isinstance(fetched.value, Failure) else "fetched"
        self.crawler.stats.inc_value(f"outcome/{outcome}")
        own = {"url": fetched.url, "note": fetched.note, "is_private": fetched.is_private}
        return [{"index": task.index, "value": asdict(fetched.value), **own}]
