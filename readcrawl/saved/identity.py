"""When two saved pages are one."""

from readcrawl.model import Article
from readcrawl.urls import page_key


def identity(article: Article) -> str:
    """A saved page's address is only its own word, and an archive may hold several versions."""
    return f"{article.url and page_key(article.url)} {article.content_hash}"
