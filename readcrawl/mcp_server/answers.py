"""What a model is given of a page: all of it, one section, or the parts that match some words."""

from dataclasses import dataclass, field

from readcrawl.extraction.output.markdown import to_markdown
from readcrawl.extraction.parts.lookup import MATCH_LENGTH, Lookup
from readcrawl.extraction.parts.markup import Markup
from readcrawl.formats.markdown import front_matter
from readcrawl.formats.pieces import pieces

_MOST_MATCHES = 4
# The outline may take one part in this many of a piece's length.
_OUTLINE_SHARE = 5


@dataclass(frozen=True, slots=True)
class Question:
    url: str
    fragment: str
    find: str
    links: bool
    images: bool


@dataclass(slots=True)
class Answer:
    head: dict[str, object]
    pieces: list[str] = field(default_factory=list)
    outline: dict[str, str] = field(default_factory=dict)

    def note(self, remark: str) -> None:
        self.head["note"] = "; ".join(map(str, filter(None, (self.head.get("note"), remark))))

    def piece(self, number: int) -> str:
        count, head = len(self.pieces), dict(self.head)
        if count > 1:
            following = number + 1 if number < count else None
            head |= {"piece": number, "pieces": count, "nextPiece": following}
        if self.outline and number == 1:
            head["outline"] = self.outline
        return f"{front_matter(head)}\n{self.pieces[number - 1]}"


def from_content(head: dict[str, object], content: str, asked: Question, length: int) -> Answer:
    answer, lean = Answer(head), {"links": asked.links, "images": asked.images}
    markup = Markup(content, **lean)
    lookup = Lookup(markup, min(MATCH_LENGTH, length // 2))
    part = lookup.named(asked.fragment) if asked.fragment else None
    if part:
        head["section"] = " > ".join(part.path)
    elif asked.fragment:
        name = asked.fragment[:200]
        answer.note(f"no heading or term has the anchor #{name}, so this is of the whole page")
    text = markup.markdown(part.start, part.end) if part else to_markdown(content, **lean)
    answer.pieces = pieces(text, length)
    if asked.find and len(text) > MATCH_LENGTH:
        matches = [
            front_matter({"section": " > ".join(one.path) or None, "fragment": one.fragment})
            + f"\n{markdown}"
            for one, markdown in lookup.matches(asked.find, part)
        ][:_MOST_MATCHES]
        answer.pieces = pieces("\n\n".join(matches), length)
        if matches:
            answer.note("these parts match best; read the address with #fragment for a whole one")
            return answer
        answer.note("no part has these words")
    if len(answer.pieces) > 1 or not answer.pieces[0]:
        answer.outline = lookup.outline(part, length // _OUTLINE_SHARE)
    return answer


def from_source(url: str, text: str, asked: Question, length: int) -> Answer:
    """For JSON, code and other text that is no article."""
    answer = Answer({"url": url}, pieces(text, length))
    answer.note("this is no web page, so it is given as it is")
    if asked.find:
        wanted = asked.find.casefold()
        having = [at for at, one in enumerate(answer.pieces, 1) if wanted in one.casefold()]
        answer.head["piecesWithTheWords"] = having[:100]
    return answer
