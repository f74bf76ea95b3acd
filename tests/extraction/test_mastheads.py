"""A theme whose only h1 is the site's name."""

import pytest

import readcrawl
from tests.stories import story


@pytest.mark.parametrize("pattern", ["{site} - {post}", "{post} | {site}", "{site}: {post}"])
@pytest.mark.parametrize("post", ["Eels", "On eels - and pike"])
def test_the_post_names_the_page_however_short_its_title(pattern, post):
    page = (
        f"<title>{pattern.format(site='River notes', post=post)}</title>"
        '<header><h1><a href="https://a.test/blog/">River notes</a></h1></header>'
        f"<main><article><h2>{post}</h2><p>{'<p>'.join(story(1, 4))}</article></main>"
    )
    article = readcrawl.extract(page, url="https://a.test/blog/one.html")
    assert (article.title, article.site_name) == (post, "River notes")
