"""Content that another service, or an export of ours, has extracted already."""

from dataclasses import replace

from readcrawl.extraction.blocks.parsing import parse
from readcrawl.extraction.blocks.preparing import visible_outline
from readcrawl.extraction.output.language import direction_of, language_of, prose_of
from readcrawl.extraction.output.sanitizer import sanitize
from readcrawl.extraction.output.text import excerpt_of
from readcrawl.extraction.output.writer import write_article
from readcrawl.model import Article, PageTooLarge


def article_from_copy(html: str, url: str | None, title: str | None) -> Article:
    """The usual stages without selection, as the HTML is already only the article."""
    try:
        outline = visible_outline(parse(html))
        kept = [block.text != title or index > 2 for index, block in enumerate(outline.blocks)]
        content, text = write_article(outline, kept, url, url, len(html))
    except RecursionError:
        raise PageTooLarge("the page is nested too deeply") from None
    return Article(
        content=content,
        text_content=text,
        title=title,
        excerpt=excerpt_of(text),
        dir=direction_of(outline.blocks, text),
        text_lang=language_of(prose_of(outline.blocks, text)),
        url=url,
    )


def resanitized(article: Article) -> Article:
    def web_only(url: str | None) -> str | None:
        return url if url and url.startswith(("http://", "https://")) else None

    # Our parser goes first, because it bounds the size and the nesting.
    body = parse(f"<body>{article.content}").select_one("body")
    return replace(
        article,
        content=sanitize(body.inner_html if body else ""),
        url=web_only(article.url),
        canonical_url=web_only(article.canonical_url),
        image=web_only(article.image),
        copied_from=web_only(article.copied_from),
        markdown=None,
    )
