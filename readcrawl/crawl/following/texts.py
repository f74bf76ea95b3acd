"""The texts that one followed site has given, since it links to each under several addresses."""

from readcrawl.model import MISSING_PAGES, Article, Failure, Outcome


class Texts:
    def __init__(self) -> None:
        # The first address of each text, and of each paragraph of an article of several pages.
        self._wholes: dict[str, str | None] = {}
        self._paragraphs: dict[int, str | None] = {}

    def first_with(self, article: Article) -> str | None:
        return self._wholes.get(identity(article))

    def objection(self, article: Article) -> Failure | None:
        paragraphs = article.text_content.split("\n\n")
        if article.partial == MISSING_PAGES and (
            whole := self._paragraphs.get(hash(max(paragraphs, key=len)))
        ):
            return Failure(Outcome.DUPLICATE, f"a page of {whole}")
        if first := self.first_with(article):
            return Failure(Outcome.DUPLICATE, f"same text as {first}")
        self._wholes[identity(article)] = article.url
        if article.pages > 1:
            self._paragraphs |= dict.fromkeys(map(hash, paragraphs), article.url)
        return None


def identity(article: Article) -> str:
    """The title counts too, since posts of one picture or video may share all of their text."""
    return f"{article.content_hash} {article.title}"
