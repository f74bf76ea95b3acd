import json

from readcrawl.model import Article
from tests.libraries import Library
from tests.library.test_transfer import URL, imported

OF_A_CRAWL = {"duplicate_of": "https://other.example/", "extra": {"id": "7"}}
ARTICLE = Article(content="<p>Wort</p>", text_content="Wort", text_lang="de", **OF_A_CRAWL)


def test_a_saved_or_imported_article_keeps_its_language_and_nothing_of_a_crawls_list(database):
    library = Library(database)
    ida, bo = library.user(), library.user("bo")
    library.saves.add(ida, URL, private=ARTICLE)
    saves = [{"url": URL, "article": ARTICLE.to_dict() | {"extra": "text"}}]
    imported(
        library, bo, json.dumps({"format": "readcrawl", "version": 1, "saves": saves}).encode()
    )
    for user in (ida, bo):
        found = library.saves.get(user, library.ids(user)[0])["article"]
        assert (found["textLang"], found["duplicateOf"], found["extra"]) == ("de", None, None)
