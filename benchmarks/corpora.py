"""The public labelled corpora, read from clones of their repositories in one folder."""

import argparse
import gzip
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from urllib.parse import urlsplit

from tldextract import TLDExtract
from w3lib.encoding import html_to_unicode

from benchmarks import manuals

# With its bundled list, since by default it downloads one.
_split_host = TLDExtract(suffix_list_urls=(), cache_dir=None)
_OWN_ADDRESS = re.compile(r"<(?:link|meta)[^>]*(?:canonical|og:url)[^>]*>", re.I)
_HOST = re.compile(r"""=["']https?://([\w.-]+)""")
_LINKED_HOST = re.compile(r"""<a [^>]*href=["']https?://([\w.-]+)""")
SCORED = ("wcxb", "zyte", "trafilatura", "fundus", "notices", "manuals")
_UTF8 = ("wcxb", "zyte", "fundus", "postlight")


@dataclass(frozen=True)
class LabelledPage:
    corpus: str
    name: str
    url: str
    path: Path
    # The reference text, or else snippets that must and must not be in the result.
    text: str | None = None
    wanted: tuple[str, ...] = ()
    unwanted: tuple[str, ...] = ()
    # For news, the story's standfirst and its paragraphs.
    summary: tuple[str, ...] = ()
    paragraphs: tuple[str, ...] = ()
    # None where the corpus does not say.
    page_type: str | None = None
    # Its commit and path in the corpus's repository, where the folder is no clone of that.
    upstream: tuple[str, str] | None = None
    metadata: dict[str, str | None] = field(default_factory=dict)
    manual: manuals.Manual | None = None

    def body(self) -> bytes:
        data = self.path.read_bytes()
        return gzip.decompress(data) if self.path.suffix == ".gz" else data

    def html(self) -> str:
        if self.manual:
            return manuals.html_of(self.path)
        # These were saved as UTF-8, whatever their own tags say.
        declared = "text/html; charset=utf-8" if self.corpus in _UTF8 else None
        return html_to_unicode(declared, self.body())[1]

    @property
    def kind(self) -> str | None:
        """Its type, under the name that `pageType` has for it."""
        return {"collection": "listing", "service": "other"}.get(self.page_type, self.page_type)

    @cached_property
    def site(self) -> str:
        """The registered name, so that all of a site's pages, in any corpus, stay in one fold."""
        if self.manual:
            return self.manual.site
        host = urlsplit(self.url).hostname or ""
        if not host or host.endswith(".test"):
            html = self.html()
            declared = _HOST.findall("".join(_OWN_ADDRESS.findall(html)))
            hosts = Counter(declared or _LINKED_HOST.findall(html))
            host = hosts.most_common(1)[0][0] if hosts else host or self.name
        # Without the suffix, so that bbc.com and bbc.co.uk are one site.
        return _split_host(host.lower()).domain


def load(folder: Path, *corpora: str) -> list[LabelledPage]:
    readers = {"wcxb": _wcxb, "zyte": _zyte, "trafilatura": _trafilatura, "mozilla": _mozilla}
    readers |= {"fundus": _fundus, "postlight": _postlight, "notices": _notices}
    readers |= {"manuals": _manuals}
    pages = []
    for corpus in corpora:
        if not (found := list(readers[corpus](folder / corpus))):
            raise SystemExit(f"no pages in {folder / corpus}; see docs/benchmarks.md")
        pages += found
    return pages


def folder_argument(description: str) -> Path:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpora", type=Path, help="the folder that holds wcxb/")
    return parser.parse_args().corpora


def sample_bodies(folder: Path, count: int = 500) -> list[bytes]:
    """Evenly spaced through wcxb."""
    pages = load(folder, "wcxb")
    return [pages[number * len(pages) // count].body() for number in range(count)]


def _wcxb(root: Path) -> Iterator[LabelledPage]:
    # A full clone's dev folder repeats pages of its test folder, which must stay unseen.
    held_back = {path.name for path in root.glob("test/ground-truth/*.json")}
    held_back_hosts = {
        urlsplit(json.loads(path.read_bytes()).get("url") or "").hostname
        for path in root.glob("test/ground-truth/*.json")
    }
    for path in sorted(root.glob("dev/ground-truth/*.json")):
        record = json.loads(path.read_bytes())
        url, truth = record.get("url") or "", record["ground_truth"]
        if path.name in held_back or urlsplit(url).hostname in held_back_hosts:
            continue
        page_type = record.get("_internal", {}).get("page_type", {})
        yield LabelledPage(
            "wcxb",
            path.stem,
            url,
            root / f"dev/html/{path.stem}.html.gz",
            text=truth.get("main_content") or "",
            page_type=page_type.get("primary", "article").replace("category", "collection"),
            metadata={name: truth.get(name) for name in ("title", "author", "publish_date")},
        )


def _zyte(root: Path) -> Iterator[LabelledPage]:
    for index in root.glob("ground-truth.json"):
        for name, record in sorted(json.loads(index.read_bytes()).items()):
            path = root / f"html/{name}.html.gz"
            yield LabelledPage(
                "zyte",
                name[:12],
                record["url"],
                path,
                text=record["articleBody"],
                page_type="article",
            )


def _trafilatura(root: Path) -> Iterator[LabelledPage]:
    for index in root.glob("tests/evaldata.json"):
        for url, record in sorted(json.loads(index.read_bytes()).items()):
            paths = (root / "tests" / folder / record["file"] for folder in ("cache", "eval"))
            if path := next(filter(Path.exists, paths), None):
                snippets = {"wanted": tuple(record["with"]), "unwanted": tuple(record["without"])}
                yield LabelledPage("trafilatura", path.stem, url, path, **snippets)


def _mozilla(root: Path) -> Iterator[LabelledPage]:
    """`text` is Readability.js's HTML: a reference, not ground truth."""
    for path in sorted(root.glob("test/test-pages/*/source.html")):
        name = path.parent.name
        url = f"http://{name.partition('-')[0]}.test/test/page.html"
        yield LabelledPage(
            "mozilla", name, url, path, text=path.with_name("expected.html").read_text()
        )


def _fundus(root: Path) -> Iterator[LabelledPage]:
    for name, record, common in _indexed(root):
        summary, paragraphs = tuple(record["summary"]), tuple(record["paragraphs"])
        yield LabelledPage(
            "fundus",
            name,
            text="\n".join(summary + paragraphs),
            summary=summary,
            paragraphs=paragraphs,
            page_type="article",
            metadata={"title": record["title"], "author": ", ".join(record["authors"]) or None},
            **common,
        )


def _postlight(root: Path) -> Iterator[LabelledPage]:
    for name, record, common in _indexed(root):
        yield LabelledPage("postlight", name, text=record["text"], **common)


def _indexed(root: Path) -> Iterator[tuple[str, dict, dict]]:
    for index in root.glob("labels.json"):
        for name, record in sorted(json.loads(index.read_bytes()).items()):
            upstream = record["commit"], record["path"]
            common = {"url": record["url"], "path": root / "html" / name, "upstream": upstream}
            yield name.removesuffix(".html"), record, common


def _notices(root: Path) -> Iterator[LabelledPage]:
    for path in sorted(root.glob("*.html")):
        yield LabelledPage("notices", path.stem, "http://notice.test/page", path)


def _manuals(root: Path) -> Iterator[LabelledPage]:
    for manual in (*manuals.MAIN, *manuals.FURTHER):
        for path in manuals.pages_of(manual, root):
            name = f"{manual.package}/{path.name}"
            yield LabelledPage("manuals", name, "", path, page_type="documentation", manual=manual)
