"""`readcrawl crawl` and `readcrawl sample`."""

import os
import tempfile
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from readcrawl.cli.lists import list_options, run_list
from readcrawl.memory import collect_garbage_rarely
from readcrawl.workers.processes import head_start


@click.command()
@list_options
def crawl(**options: Any) -> None:
    """Export the articles of each INPUT.

    INPUT is an address, a list or spreadsheet of addresses, a folder, a glob, a saved page, a PDF,
    a web archive, or - for standard input.

    OUT ends in .json, .jsonl, .jsonl.gz, .jsonl.zst, .csv, .parquet or .atom, in .md for one
    Markdown file, in / for a folder of Markdown files, or in :text for a folder of text files.
    """
    # Tuned before the import below, which makes most of the objects.
    collect_garbage_rarely()
    with head_start() if any(map(os.path.isdir, options["urls"])) else nullcontext():
        from readcrawl.crawl.spiders.article import ArticleSpider

        run_list(ArticleSpider, options)


@click.command()
@click.pass_context
def sample(context: click.Context) -> None:
    """Crawl a small sample site, served on this machine, into output/."""
    from readcrawl.sample import sample_list

    os.environ["no_proxy"] = "127.0.0.1"
    with tempfile.TemporaryDirectory() as folder:
        # The site's port changes with each run, so its pages are not worth keeping.
        urls = Path(folder, "sample.txt")
        urls.write_text(sample_list(), encoding="utf-8")
        exports = ("output/articles.json", "output/articles.csv")
        context.invoke(crawl, urls=(str(urls),), replace=exports, cache_dir=folder)
