"""Scrapy's remote control, imported only when it is on: its web server is a tenth of a start."""

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured


class LazyRemoteControl:
    @classmethod
    def from_crawler(cls, crawler: Crawler) -> object:
        if not crawler.settings.getbool("REMOTE_CONTROL_ENABLED"):
            raise NotConfigured
        from scrapy.extensions.remote_control import RemoteControl

        return RemoteControl.from_crawler(crawler)
