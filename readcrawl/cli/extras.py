"""`readcrawl install` and `readcrawl install-browser`."""

import os
import shlex
import subprocess
import sys
from importlib.util import find_spec

import click

from readcrawl.model import UsageError


@click.command()
@click.argument("extras", metavar="EXTRA...", nargs=-1, required=True)
def install(extras: tuple[str, ...]) -> None:
    """Add optional packages. They are server, postgres, scrapyd, parquet, corpus, ocr or mcp."""
    wanted = requirements_of(extras)
    if find_spec("pip") is None:
        raise UsageError(f"this Python has no pip; give its installer these: {shlex.join(wanted)}")
    sys.exit(subprocess.run([sys.executable, "-m", "pip", "install", *wanted]).returncode)


def requirements_of(extras: tuple[str, ...]) -> list[str]:
    """Never readcrawl itself: a package of that name in an index would be a stranger's."""
    from importlib.metadata import PackageNotFoundError, metadata

    from packaging.requirements import Requirement

    try:
        declared = metadata("readcrawl")
    except PackageNotFoundError:
        raise UsageError("readcrawl is not installed; in its folder, run: pip install .") from None
    known = declared.get_all("Provides-Extra", [])
    wanted: list[str] = []
    for extra in extras:
        if extra not in known:
            raise UsageError(f"unknown extra {extra!r}; there are {', '.join(known)}")
        for one in map(Requirement, declared.get_all("Requires-Dist", [])):
            marker, one.marker = one.marker, None
            if marker and marker.evaluate({"extra": extra}) and not marker.evaluate({"extra": ""}):
                is_own = one.name == "readcrawl"
                wanted += requirements_of(tuple(sorted(one.extras))) if is_own else [str(one)]
    return list(dict.fromkeys(wanted))


@click.command()
def install_browser() -> None:
    """Find or download Chromium, and print its path. The download is Playwright's build."""
    from readcrawl.crawl.browser.executable import ensure_chromium

    click.echo(ensure_chromium(os.environ.get("READCRAWL_CHROMIUM")))
