"""Words, names and boxes for made pages, drawn at random from one real page's prose."""

import random
import re
import tomllib
from html import escape
from pathlib import Path

# An element with this attribute labels the blocks in it: 1 to keep, 0 to drop, ? for either.
LABEL = "data-kept"

_VOCABULARY = {
    table: {key: re.split(r"[|\n]", items) for key, items in lists.items()}
    for table, lists in tomllib.loads(
        Path(__file__).with_name("vocabulary.toml").read_text(encoding="utf-8")
    ).items()
}
_SENTENCE_END = re.compile(r"(?<=[.!?]) |(?<=[。！？])(?=.)")


class Draft:
    def __init__(self, paragraphs: list[str], chance: random.Random) -> None:
        self._paragraphs = paragraphs
        self.chance = chance
        self.is_latin = len(paragraphs[0].encode()) < 1.3 * len(paragraphs[0])

    def pick(self, *options: str) -> str:
        return self.chance.choice(options)

    def maybe(self, markup: str, share: float = 0.5) -> str:
        return markup if self.chance.random() < share else ""

    def some(self, fewest: int, most: int) -> range:
        return range(self.chance.randint(fewest, most))

    def line(self, kind: str) -> str:
        return self.pick(*_VOCABULARY["lines"][kind])

    def name(self, kind: str) -> str:
        return self.pick(*_VOCABULARY["names"][kind])

    def any_name(self) -> str:
        """A class that says nothing about its box, or none."""
        return self.pick("", "", self.name("plain"), f"css-{self.chance.getrandbits(28):x}")

    def paragraph(self) -> str:
        return self._with_links(escape(self.pick(*self._paragraphs)), 0.2)

    def paragraphs(self, fewest: int, most: int) -> str:
        return "".join(f"<p>{self.paragraph()}</p>" for _ in self.some(fewest, most))

    def sentence(self) -> str:
        return escape(self.pick(*_SENTENCE_END.split(self.pick(*self._paragraphs))))

    def linked_sentence(self) -> str:
        return self._with_links(self.pick(self.sentence(), f"{self.phrase(3, 12)}."), 1)

    def _with_links(self, text: str, share: float) -> str:
        words = text.split(" ")
        for _ in self.some(1, 4) if self.chance.random() < share else ():
            start = self.chance.randrange(len(words))
            part = slice(start, start + self.chance.randint(1, 4))
            if "<" not in (inner := " ".join(words[part])):
                words[part] = [self.pick(*[self.link(inner)] * 3, f"<b>{inner}</b>")]
        return " ".join(words)

    def phrase(self, fewest: int = 1, most: int = 7) -> str:
        text, count = self.pick(*self._paragraphs), len(self.some(fewest, most))
        words = text.split()
        start = self.chance.randrange(max(1, len(words) - count))
        chosen = " ".join(words[start : start + count])
        # A script without spaces has very long "words".
        return escape(chosen[: 9 * count].strip(' ,.;:"“”').capitalize() or "A")

    def remark(self) -> str:
        """A sentence, which is often a very short one."""
        # A story may well speak of the things that promos speak of.
        loaded = f"{self.phrase(1, 3)} {self.line('loaded')} {self.phrase(1, 4).lower()}."
        return self.pick(*[self.sentence(), f"{self.phrase(2, 6)}."] * 2, loaded)

    def link(self, text: str) -> str:
        return f'<a href="/{self.chance.getrandbits(16)}">{text}</a>'

    def links(self, kind: str, fewest: int, most: int) -> str:
        links = [self.link(self.line(kind)) for _ in self.some(fewest, most)]
        return self.pick(" ".join(links), f"<ul><li>{'<li>'.join(links)}</ul>")

    def time(self) -> str:
        return f"{self.chance.randint(0, 23):02}:{self.chance.randint(0, 59):02}"

    def date(self) -> str:
        day, year = self.chance.randint(1, 28), self.chance.randint(2003, 2026)
        month = self.line("month")
        return self.pick(f"{day} {month} {year}", f"{month} {day}, {year}", f"{day}.04.{year}")


def in_any_script(paragraphs: list[str], chance: random.Random) -> list[str]:
    """The corpora have few pages in other scripts, so some prose gets the look of one."""
    if chance.random() > 0.25:
        return paragraphs
    # The first of these is a Latin language of which the model knows no word.
    first = chance.choice([*[ord("b")] * 4, 0x430, 0x627, 0x915, 0x4E00, 0x3042, 0xAC00])
    letters = {ord("a") + at: first + at % 25 for at in range(26)}
    if first < 0x3000:
        return [text.translate(letters) for text in paragraphs]
    letters |= str.maketrans({" ": None, ".": "。", ",": "、"})
    return [text[: len(text) // 4].lower().translate(letters) + "。" for text in paragraphs]


def box(inner: str, name: str = "", tag: str = "div", kept: object = None) -> str:
    named = f' class="{name}"' if name else ""
    labelled = "" if kept is None else f' {LABEL}="{kept}"'
    return f"<{tag}{named}{labelled}>{inner}</{tag}>"
