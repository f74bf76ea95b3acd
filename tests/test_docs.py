"""Every name that a user can type or read is in the manual."""

import re

import click
import pytest

from readcrawl import settings
from readcrawl.cli import main
from readcrawl.crawl.arguments import ARGUMENTS
from readcrawl.model import FIELDS, Outcome
from tests.running import ROOT

PAGES = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
MANUAL = "\n".join(page.read_text() for page in PAGES)


def command_words(command, prefix):
    yield prefix
    for option in command.params:
        if isinstance(option, click.Option):
            yield max(option.opts, key=len)
    for name, inner in getattr(command, "commands", {}).items():
        yield from command_words(inner, f"{prefix} {name}")


@pytest.mark.parametrize(
    "names",
    [
        [f"`{name}`" for name in (*ARGUMENTS, *FIELDS, *Outcome)],
        [name for name in dir(settings) if name.startswith("READCRAWL_")],
        list(command_words(main, "readcrawl")),
    ],
    ids=["arguments, fields and outcomes", "settings", "commands"],
)
def test_names_are_documented(names):
    assert [name for name in names if name not in MANUAL] == []


def test_links_between_pages_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
