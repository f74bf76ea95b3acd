"""What a command imports before it can work."""

import re

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.extensions.remote_control import RemoteControl

from readcrawl.crawl.remote_control import LazyRemoteControl
from tests.site import article


def test_a_plain_crawl_loads_no_server_browser_or_workbook_reader(workspace, site):
    workspace.env["PYTHONPROFILEIMPORTTIME"] = "1"
    log = workspace.crawl([site.add("/a", article())]).log
    modules = set(re.findall(r"^import time:.*\| +(\S+)$", log, re.M))
    assert "scrapy" in modules
    unwanted = {"aiohttp", "fastapi", "playwright", "sqlalchemy", "readcrawl.sources.workbooks"}
    assert not modules & {*unwanted, "rich"}


def test_scrapys_remote_control_can_be_turned_on():
    crawler = Crawler(Spider, {"REMOTE_CONTROL_ENABLED": True, "TWISTED_REACTOR_ENABLED": False})
    assert isinstance(LazyRemoteControl.from_crawler(crawler), RemoteControl)
