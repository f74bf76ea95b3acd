"""One article, under its title, as a document to read."""

from html import escape

from readcrawl.extraction.output.markdown import to_markdown
from readcrawl.model import Article


def as_html(article: Article) -> str:
    return _heading(article) + article.content


def as_text(article: Article) -> str:
    return "\n\n".join(filter(None, (article.title, article.text_content)))


def as_markdown(article: Article) -> str:
    body = article.markdown or to_markdown(article.content)
    return "\n\n".join(filter(None, (to_markdown(_heading(article)), body)))


def _heading(article: Article) -> str:
    return f"<h1>{escape(article.title)}</h1>" if article.title else ""
