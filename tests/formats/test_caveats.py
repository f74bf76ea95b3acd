from readcrawl.formats.caveats import Tally, caveats
from readcrawl.model import Article


def article(**fields):
    return Article(content="", text_content="", **fields)


def test_only_what_is_unusual_is_said():
    tally = Tally()
    for usual in (article(), article(page_type="article", confidence=0.3)):
        tally.add(usual)
        assert caveats(usual) == tally.lines() == []
    odd = article(partial="paywall", pages=2, page_type="forum", confidence=0.0)
    said = "partial: paywall; 2 pages joined; page type: forum"
    assert "; ".join(caveats(odd)) == said
    unsure = article(confidence=0.29)
    assert caveats(unsure) == ["low confidence: 0.29"]
    tally.add(odd)
    tally.add(unsure)
    assert tally.lines() == [
        "Partial:  1 paywall",
        "Joined:   1 from 2 pages",
        "Types:    1 article, 1 forum",
        "Unsure:   1 with a confidence under 0.3",
    ]
