"""Every name that a user can type or read is in the manual, and the manual names no others."""

import re

import click
import pytest

from readcrawl.cli import main
from readcrawl.crawl.spiders.arguments import ARGUMENTS
from readcrawl.model import FIELDS, Outcome
from tests.manual import PAGES
from tests.running import ROOT

MANUAL = "\n".join(page.read_text() for page in PAGES.values())
SOURCE = "\n".join(path.read_text() for path in (ROOT / "readcrawl").rglob("*.py"))
# One part of the crawl passes these to another.
INTERNAL_SETTINGS = {
    "READCRAWL_TRUST_REQUESTS",
    "READCRAWL_DISPLACED_HANDLERS",
    "READCRAWL_EXTRA_COLUMNS",
    "READCRAWL_NEEDED_FIELDS",
    "READCRAWL_SITE_RULES",
    "READCRAWL_DISPLACED_STORAGE",
    "READCRAWL_HAS_MANY_CALLERS",
}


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
        list(command_words(main, "readcrawl")),
    ],
    ids=["arguments, fields and outcomes", "commands and options"],
)
def test_names_are_documented(names):
    assert [name for name in names if not re.search(rf"{re.escape(name)}(?![\w-])", MANUAL)] == []


def test_the_manual_and_the_source_name_the_same_settings_and_variables():
    documented, used = (set(re.findall(r"READCRAWL_[A-Z_]+", text)) for text in (MANUAL, SOURCE))
    assert documented == used - INTERNAL_SETTINGS


def test_every_route_of_the_api_is_documented(serve):
    def shape(text):
        return re.sub(r"\{\w+\}", "{}", text)

    paths = serve().anyone.get("/openapi.json").json()["paths"]
    documented = set(re.findall(r" (/[\w/{}]+)", shape((ROOT / "docs/api.md").read_text())))
    assert len(paths) > 10
    assert set(map(shape, paths)) - documented == set()


def test_the_architecture_names_files_that_exist():
    paths = re.findall(r"`(\w[\w/]*(?:\.py|/))`", (ROOT / "docs/architecture.md").read_text())
    folders = (ROOT, ROOT / "readcrawl", ROOT / "readcrawl/crawl")
    assert len(paths) > 40
    assert {path for path in paths if not any((one / path).exists() for one in folders)} == {"src/"}


def test_links_between_pages_lead_to_a_heading_that_exists():
    for page in PAGES.values():
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists(), f"{page.name}: {name}"
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor else [""]
            slugs = [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings]
            assert anchor in slugs, f"{page.name}: {name}#{anchor}"


def test_the_readme_leads_to_every_page():
    linked = re.findall(r"\]\(docs/([\w-]+\.md)", PAGES["README.md"].read_text())
    assert {"README.md", *linked} == set(PAGES)
