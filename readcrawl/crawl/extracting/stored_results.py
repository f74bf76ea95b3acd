"""Extraction results kept with their cache entry, so that an unchanged page is extracted once."""

import hashlib
import json
from dataclasses import asdict, dataclass, replace
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any

from readcrawl.crawl.cache.storage import SqliteCacheStorage
from readcrawl.extraction.job import Job, Links, Pager, Result
from readcrawl.extraction.kinds import PageKind, Verdict
from readcrawl.model import (
    ALL_FIELDS,
    MISSING_PAGES,
    Article,
    Cause,
    Entry,
    Failure,
    Obstacle,
    Outcome,
    Source,
)
from readcrawl.sources.feeds.parsing import source_kind
from readcrawl.workers.pool import ExtractionPool

_LIBRARIES = ("nh3", "turbohtml", "readability-lxml", "w3lib", "pypdfium2", "markdown-it-py")
_ENUMS = {"outcome": Outcome, "cause": Cause, "obstacle": Obstacle, "kind": PageKind}


@dataclass(frozen=True, slots=True)
class Extracted:
    result: Result
    key: str
    is_reused: bool = False
    # The result's digest and its bytes, if the cache should keep it.
    record: tuple[str, bytes] | None = None


async def extract_once(
    job: Job, pool: ExtractionPool, storage: SqliteCacheStorage | None, key: str
) -> Extracted:
    digest = _digest(job)
    # A result with all fields answers any request, and one with fewer only its like.
    own_digest = digest if job.fields == ALL_FIELDS else f"{digest} {' '.join(sorted(job.fields))}"
    for one_digest in dict.fromkeys((digest, own_digest)):
        if storage and (stored := storage.extraction(key, one_digest)):
            return Extracted(_decode(stored), key, is_reused=True)
    result = await pool.extract(job)
    if job.fields == ALL_FIELDS or not _may_be_joined(result):
        digest = own_digest
    else:
        result = await pool.extract(replace(job, fields=ALL_FIELDS))
    # A worker that died or ran out of time says more about the machine than about the page.
    is_mishap = result.is_unfinished or (isinstance(result.value, Failure) and result.value.outage)
    record = (digest, _encode(result)) if storage and not is_mishap else None
    return Extracted(result, key, record=record)


def is_failure(stored: bytes) -> bool:
    return "outcome" in json.loads(stored)["value"]


def _may_be_joined(result: Result) -> bool:
    """Joining compares the pages' dates and markup, whichever fields are exported."""
    value = result.value
    is_partial = isinstance(value, Article) and value.partial == MISSING_PAGES
    return is_partial and bool(result.pager.next_url)


def _digest(job: Job) -> str:
    """A hash of everything that the result depends on, except which fields it has."""
    is_source = job.sources and isinstance(job.body, bytes) and bool(source_kind(job.body))
    options = (job.url, job.content_type, job.extractor, job.min_length, job.markdown, is_source)
    # Only a PDF depends on these, so a page's result serves callers that differ in them.
    of_pdf = job.is_pdf and (job.pictures, job.pdf)
    extras = (of_pdf, job.links, job.entry_texts, job.selectors, job.comments)
    digest = hashlib.sha256(f"{_extractor_version()} {(*options, *extras)!r}".encode())
    digest.update(job.body if isinstance(job.body, bytes) else job.body.encode(errors="replace"))
    return digest.hexdigest()


def value_from_json(fields: dict[str, Any]) -> Article | Source | Failure:
    if "outcome" in fields:
        return Failure(**_with_enums(fields))
    if "entries" in fields:
        entries = tuple(Entry(**one) for one in fields.pop("entries"))
        return Source(entries, **fields)
    return Article(**fields)


def _with_enums(fields: dict[str, Any]) -> dict[str, Any]:
    return fields | {name: kind(fields[name]) for name, kind in _ENUMS.items() if fields.get(name)}


def _encode(result: Result) -> bytes:
    return json.dumps(asdict(result), ensure_ascii=False).encode(errors="replace")


def _decode(data: bytes) -> Result:
    stored = json.loads(data)
    if links := stored["links"]:
        links |= {name: tuple(one) for name, one in links.items() if isinstance(one, list)}
        stored["links"] = Links(**links)
    if verdict := stored["verdict"]:
        stored["verdict"] = Verdict(**_with_enums(verdict))
    stored["pager"] = Pager(**stored["pager"])
    return Result(value_from_json(stored.pop("value")), **stored)


@cache
def _extractor_version() -> str:
    """The extractor's code, model and libraries, so that no change to them can go unnoticed."""
    digest = hashlib.sha256(" ".join(map(version, _LIBRARIES)).encode())

    def add(item: Traversable) -> None:
        if item.name.endswith((".py", ".npz", ".toml", ".txt")):
            digest.update(item.read_bytes())
        elif item.is_dir():
            for inner in sorted(item.iterdir(), key=lambda one: one.name):
                add(inner)

    modules = ("dates", "file_types", "model", "timestamps", "urls", "version", "workers/worker")
    for name in ("extraction", "sources", *(f"{module}.py" for module in modules)):
        add(files("readcrawl").joinpath(name))
    return digest.hexdigest()
