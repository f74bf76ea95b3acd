"""Everything a page declares for machines, gathered in one pass."""

from urllib.parse import urlsplit

from turbohtml import Document, Element, Namespace

from readcrawl.extraction.metadata.linked_data import LinkedData
from readcrawl.extraction.metadata.plain import plain

_MAX_REPEATS = 50


class Page:
    def __init__(self, document: Document, url: str | None) -> None:
        self.document = document
        self.title = ""
        self._meta: dict[str, list[str]] = {}
        self.links: dict[str, str] = {}
        scripts = []
        for element in document.iter_elements(("meta", "link", "script", "title")):
            tag = element.tag
            if tag == "meta":
                self._add_meta(element)
            elif tag == "script":
                if "ld+json" in (element.attr("type") or "").lower():
                    scripts.append(element.text)
            elif tag == "link":
                relation = (element.attr("rel") or "").lower()
                if relation in ("canonical", "image_src"):
                    self.links.setdefault(relation, element.attr("href") or "")
            elif not self.title and element.namespace is Namespace.HTML:
                self.title = plain(element.text)
        self.linked = LinkedData(scripts)
        self.host, self.path = _host_and_path(url or self.links.get("canonical") or "")

    def meta(self, *names: str) -> str:
        """The first value under the first of these names that has one."""
        for name in names:
            for value in self._meta.get(name, ()):
                if text := plain(value):
                    return text
        return ""

    def all_meta(self, name: str) -> list[str]:
        return [text for value in self._meta.get(name, ())[:_MAX_REPEATS] if (text := plain(value))]

    def _add_meta(self, element: Element) -> None:
        content = element.attr("content")
        if not content:
            return
        names = f"{element.attr('property') or ''} {element.attr('name') or ''}".lower().split()
        for name in set(names) or [(element.attr("http-equiv") or "").lower()]:
            self._meta.setdefault(name, []).append(content)


def _host_and_path(url: str) -> tuple[str, str]:
    try:
        parts = urlsplit(url)
        return (parts.hostname or "")[:255].removeprefix("www."), parts.path[:2000]
    except ValueError:
        return "", ""
