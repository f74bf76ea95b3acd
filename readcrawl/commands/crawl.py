"""`scrapy crawl`, with one line for a mistake and an exit status that tells the truth."""

import argparse
import logging
import sys

from scrapy.commands.crawl import Command as ScrapyCrawl
from scrapy.exceptions import UsageError as ScrapyUsageError

from readcrawl.crawl.run.process import exit_status, run_to_end, trouble
from readcrawl.crawl.run.status import SUFFIX, JobStatus, job_file
from readcrawl.model import UsageError


class Command(ScrapyCrawl):
    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if len(args) != 1:
            raise ScrapyUsageError("name one spider: scrapy crawl article -a urls=FILE")
        assert self.crawler_process
        crawler = self.crawler_process.create_crawler(args[0])
        path = job_file(crawler.settings, opts.spargs, SUFFIX)
        status = path and JobStatus(crawler, path)
        try:
            run_to_end(self.crawler_process, crawler, opts.spargs)
        except UsageError as error:
            print(f"Error: {error}", file=sys.stderr)
            if status:
                logging.getLogger(__name__).error("%s", error)
            self.exitcode, problem = 2, str(error)
        else:
            self.exitcode, problem = exit_status(crawler), trouble(crawler) or ""
            if problem:
                print(f"Error: {problem}", file=sys.stderr)
        if status:
            status.write("failed" if problem else "finished", problem or None)
