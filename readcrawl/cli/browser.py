"""`readcrawl install-browser`."""

import os

import click


@click.command()
def install_browser() -> None:
    """Find Chromium, or else download Playwright's build, and print its path."""
    from readcrawl.crawl.browser.executable import ensure_chromium

    click.echo(ensure_chromium(os.environ.get("READCRAWL_CHROMIUM")))
