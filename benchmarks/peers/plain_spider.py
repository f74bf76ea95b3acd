"""Scrapy as it comes. With `-a extract=1`, readability-lxml runs in the callback."""

from collections.abc import AsyncIterator, Iterator
from pathlib import Path

from readability import Document
from scrapy import Request, Spider
from scrapy.http import TextResponse


class PlainSpider(Spider):
    name = "plain"
    extract = ""

    async def start(self) -> AsyncIterator[Request]:
        for url in Path("urls.txt").read_text().split():
            yield Request(url)

    def parse(self, response: TextResponse) -> Iterator[dict[str, str]]:
        item = {"url": response.url}
        if self.extract:
            document = Document(response.text)
            item |= {"title": document.title(), "content": document.summary()}
        yield item
