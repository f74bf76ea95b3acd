"""One article, under its title, as a document to read."""

from dataclasses import replace
from html import escape

from readcrawl.extraction.output.markdown import to_markdown
from readcrawl.model import Article


def as_html(article: Article) -> str:
    return _heading(article) + article.content


def as_text(article: Article) -> str:
    return "\n\n".join(filter(None, (article.title, article.text_content)))


def as_markdown(article: Article) -> str:
    body = to_markdown(article.content) if article.markdown is None else article.markdown
    return "\n\n".join(filter(None, (to_markdown(_heading(article)), body)))


def with_markdown(article: Article, *, links: bool = True, images: bool = True) -> Article:
    return replace(article, markdown=to_markdown(article.content, links=links, images=images))


def with_chunks(article: Article, size: int, *, links: bool = True, images: bool = True) -> Article:
    return replace(article, chunk_list=article.chunks(size, links=links, images=images))


def _heading(article: Article) -> str:
    return f"<h1>{escape(article.title)}</h1>" if article.title else ""
