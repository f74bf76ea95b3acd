"""Lets `scrapy check` run against the sample site, with no network and no set-up."""

from typing import Any

from scrapy.contracts import Contract

from readcrawl.crawl.meta import Meta
from readcrawl.sample import serve_sample_site
from readcrawl.urls import host_of


class SamplePageContract(Contract):
    """@sample_page /path"""

    name = "sample_page"

    def adjust_request_args(self, args: dict[str, Any]) -> dict[str, Any]:
        url = serve_sample_site() + self.args[0]
        meta: Meta = {"article": True, "trusted_host": host_of(url), "dont_cache": True}
        return {**args, "url": url, "meta": meta}
