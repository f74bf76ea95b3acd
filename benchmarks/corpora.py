"""The public labelled corpora, read from clones of their repositories in one folder."""

import argparse
import gzip
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from w3lib.encoding import html_to_unicode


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
    page_type: str = "article"
    metadata: dict[str, str | None] = field(default_factory=dict)

    def body(self) -> bytes:
        data = self.path.read_bytes()
        return gzip.decompress(data) if self.path.suffix == ".gz" else data

    def html(self) -> str:
        # These two were saved as UTF-8, whatever their own tags say.
        declared = "text/html; charset=utf-8" if self.corpus in ("wcxb", "zyte") else None
        return html_to_unicode(declared, self.body())[1]

    @property
    def site(self) -> str:
        """The registered name, roughly, so that a site's subdomains stay in one fold."""
        labels = (urlsplit(self.url).hostname or self.name).split(".")
        is_two_level = len(labels) > 2 and len(labels[-1]) == 2 and len(labels[-2]) <= 3
        return ".".join(labels[-3 if is_two_level else -2 :])


def load(folder: Path, *corpora: str) -> list[LabelledPage]:
    readers = {"wcxb": _wcxb, "zyte": _zyte, "trafilatura": _trafilatura, "mozilla": _mozilla}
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
            yield LabelledPage("zyte", name[:12], record["url"], path, text=record["articleBody"])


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
