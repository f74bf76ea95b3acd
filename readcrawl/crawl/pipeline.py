"""Turns other projects' Page items into articles, adds Markdown and chunks, marks near copies."""

import json
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem, NotConfigured
from scrapy.utils.serialize import ScrapyJSONEncoder

from readcrawl.crawl.component import Component
from readcrawl.crawl.exports.fields import markdown_options
from readcrawl.crawl.items import Page
from readcrawl.crawl.shared import Shared
from readcrawl.model import FIELDS, Article, as_failure

if TYPE_CHECKING:
    from readcrawl.near_copies import NearCopies


class _ValueEncoder(ScrapyJSONEncoder):
    def default(self, o: Any) -> Any:
        try:
            # The text of a long numpy array leaves out its middle.
            return _with_plain_keys(o.tolist() if hasattr(o, "tolist") else super().default(o))
        except TypeError:
            return str(o)


def _with_plain_keys(value: Any) -> Any:
    if isinstance(value, dict):
        return {
            key if isinstance(key, str | int | float | None) else str(key): _with_plain_keys(one)
            for key, one in value.items()
        }
    return list(map(_with_plain_keys, value)) if isinstance(value, list | tuple) else value


def as_json_values(values: dict[str, Any]) -> Any:
    """The values as types that all our formats can write. JSON has no NaN or infinity."""
    text = _ValueEncoder(ensure_ascii=False).encode(_with_plain_keys(values))
    # Half of an emoji, as a page's own JSON may hold, has no UTF-8.
    return json.loads(text.encode(errors="replace"), parse_constant=lambda _: None)


class ArticlePipeline(Component):
    async def process_item(self, item: Any) -> Any:
        if not isinstance(item, Page):
            return item
        crawler = self._crawler
        pool = Shared.of(crawler).pool
        result = item.result or item.take(await pool.extract(item.job(crawler.settings)))
        if isinstance(result.value, Article):
            extra = as_json_values(item.own_values()) or None
            input_url = item.input_url or result.value.input_url
            return replace(result.value, extra=extra, input_url=input_url).to_dict()
        failure = as_failure(result.value)
        crawler.stats.inc_value(f"outcome/{failure.outcome}")
        raise DropItem(f"{failure.outcome}: {failure.detail}")


class MarkdownPipeline(Component):
    """Makes lean Markdown and chunks, after pages are joined or a cluster's node has answered."""

    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        self._kept = markdown_options(settings)
        self._is_lean = not all(self._kept.values())
        has_field = "chunks" in (settings["READCRAWL_NEEDED_FIELDS"] or FIELDS)
        self._chunk_size = int(settings["READCRAWL_CHUNKS"] or 0) if has_field else 0
        if not (self._is_lean or self._chunk_size):
            raise NotConfigured

    def process_item(self, item: Any) -> Any:
        # Imported here: they load the HTML parser, which most crawls leave to their workers.
        from readcrawl.extraction.output.markdown import to_markdown
        from readcrawl.extraction.parts.chunks import chunks_of

        if isinstance(item, dict) and {"content", "contentHash"} <= item.keys():
            if self._is_lean:
                item["markdown"] = to_markdown(item["content"], **self._kept)
            if self._chunk_size:
                item["chunks"] = chunks_of(item["content"], self._chunk_size, **self._kept)
        return item


class NearCopyPipeline(Component):
    def __init__(self, crawler: Crawler) -> None:
        if "duplicateOf" not in (crawler.settings.getlist("READCRAWL_FIELDS") or FIELDS):
            raise NotConfigured
        self._stats = crawler.stats

    @cached_property
    def _copies(self) -> "NearCopies":
        # Imported here: it loads numpy, which would delay the first request.
        from readcrawl.near_copies import NearCopies

        return NearCopies()

    def process_item(self, item: Any) -> Any:
        if isinstance(item, dict) and "duplicateOf" in item and item.get("inputUrl"):
            texts = (item.get(name) or "" for name in ("inputUrl", "textContent", "title", "url"))
            if original := self._copies.original_of(*texts):
                item["duplicateOf"] = original
                self._stats.inc_value("near_copies")
        return item
