"""The words of all languages, from words.toml. A pattern is compiled when it is first needed."""

import re
from functools import cache
from importlib.resources import files

_REFERENCE = re.compile(r"<([a-z_]+\.[a-z_]+)>")
_QUOTATION = re.compile(r"[\"“„«「][^\"“”»」\n]{0,200}[\"“”»」]")
# A letter of Thai, Japanese or Chinese, which have no spaces between their words.
UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")
# A verdict reads no more of a text than this.
SAMPLE_LENGTH = 6000


@cache
def words(*names: str) -> re.Pattern[str]:
    """Finds any of these concepts, such as "gate.access", at the start of a word."""
    return with_words(f"(?<![a-zа-я])(?:{'|'.join(f'<{name}>' for name in names)})")


@cache
def with_words(template: str) -> re.Pattern[str]:
    """Compiles a pattern in which <name> stands for a concept."""
    return re.compile(_expanded(template))


def normalized(text: str) -> str:
    """The text in the form that the concepts are written for."""
    return text[:SAMPLE_LENGTH].lower().replace("’", "'").replace("\xa0", " ")


def unquoted(text: str) -> str:
    """An article may quote a notice or a paywall, so quoted words are taken out."""
    return _QUOTATION.sub("…", normalized(text))


def _expanded(template: str) -> str:
    return _REFERENCE.sub(lambda name: f"(?:{_expanded('|'.join(concepts()[name[1]]))})", template)


@cache
def concepts() -> dict[str, list[str]]:
    # Imported here, so that a command which reads no page does not wait for it.
    import tomllib

    tables = tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))
    return {f"{table}.{key}": one for table, keys in tables.items() for key, one in keys.items()}
