"""A part of a list as a job's argument, and each of its results as one of the job's items."""

import json
from dataclasses import asdict, astuple
from typing import Any

from readcrawl.crawl.extracting.stored_results import value_from_json
from readcrawl.crawl.run.ledger import Fetched, Task
from readcrawl.model import UsageError

# scrapyd passes arguments on a command line, where Linux allows 128 KB for each.
MOST_BYTES = 120_000


def encode_task(task: Task) -> str:
    return json.dumps(astuple(task), separators=(",", ":"))


def decode_tasks(text: str) -> list[Task]:
    try:
        return [Task(*json.loads(line)) for line in text.splitlines()]
    except (ValueError, TypeError) as error:
        raise UsageError(
            "this spider is for `readcrawl dispatch`; use the article spider"
        ) from error


def to_item(index: int, fetched: Fetched) -> dict[str, Any]:
    own = {"url": fetched.url, "note": fetched.note, "is_private": fetched.is_private}
    return {"index": index, "value": asdict(fetched.value), **own}


def from_item(item: dict[str, Any]) -> tuple[int, Fetched]:
    return item["index"], Fetched(
        item["url"], value_from_json(item["value"]), item["note"], item["is_private"]
    )
