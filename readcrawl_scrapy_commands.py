"""Scrapy's `crawl` and `runspider`, which check the format of -O before they read any add-on.

These take their place through an entry point, and differ only in a project that has our add-on.
Every `scrapy` command in the environment imports this file, so it stands outside the package:
other projects then load no more of ours, and another `readcrawl` on the path cannot hide it.
"""

import argparse

from scrapy.commands import ScrapyCommand, crawl, runspider
from scrapy.exceptions import UsageError
from scrapy.utils.conf import build_component_list
from scrapy.utils.misc import load_object
from scrapy.utils.project import inside_project


class _KnowsOurFormats(ScrapyCommand):
    """As the last base class, it runs after -s is applied and before -O is checked."""

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        super().process_options(args, opts)
        assert self.settings is not None
        addons = build_component_list(self.settings["ADDONS"])
        if ours := [one for one in addons if "readcrawl.addon." in str(one)]:
            load_object(ours[0]).update_pre_crawler_settings(self.settings)


class Crawl(crawl.Command, _KnowsOurFormats):
    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        # Scrapy hides its own outside a project, but not one from an entry point.
        if not inside_project():
            raise UsageError("crawl is only available inside a Scrapy project", print_help=False)
        super().process_options(args, opts)


class RunSpider(runspider.Command, _KnowsOurFormats):
    pass
