import pytest

from readcrawl.formats.contents import Contents


@pytest.mark.parametrize(
    "spelling", ["http://www.example.org/docs/index.php", "https://ida:secret@example.org/docs"]
)
def test_the_spellings_of_a_page_have_one_key(spelling):
    page_at = Contents().page_at
    assert page_at(spelling) == page_at("https://example.org/docs/")
    assert page_at(spelling) != page_at("https://example.org/blog/")
