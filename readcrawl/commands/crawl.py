"""`scrapy crawl`, with one line for a mistake and an exit status that tells the truth."""

import argparse
import sys

from scrapy.commands.crawl import Command as ScrapyCrawl
from scrapy.exceptions import UsageError as ScrapyUsageError

from readcrawl.crawl.running import exit_status, run_to_end
from readcrawl.model import UsageError


class Command(ScrapyCrawl):
    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if len(args) != 1:
            raise ScrapyUsageError("name one spider: scrapy crawl article -a urls=FILE")
        assert self.crawler_process
        crawler = self._create_crawler(args[0])
        try:
            run_to_end(self.crawler_process, crawler, opts.spargs)
        except UsageError as error:
            print(f"Error: {error}", file=sys.stderr)
            self.exitcode = 2
        else:
            self.exitcode = exit_status(crawler)
