"""Texts of a story's length, in which no run of words comes twice."""

import random

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def story(seed, paragraphs=10):
    """A list of paragraphs."""
    chance = random.Random(seed)

    def sentence():
        words = ("".join(chance.choices(_SYLLABLES, k=3)) for _ in range(chance.randint(8, 14)))
        return " ".join(words).capitalize() + "."

    return [" ".join(sentence() for _ in range(3)) for _ in range(paragraphs)]


def text(paragraphs):
    return "\n\n".join(paragraphs)


def html(paragraphs, title="The tide mill", extra=""):
    body = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    return f"<title>{title}</title><article><h1>{title}</h1>{extra}{body}</article>"


def scrambled(paragraph):
    return " ".join(word[1:] + word[0] for word in paragraph.split())
