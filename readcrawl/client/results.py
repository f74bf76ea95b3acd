"""What a program gets for an address."""

from dataclasses import dataclass

from readcrawl.model import Article, Outcome


class ReadError(Exception):
    """An address gave no article."""

    def __init__(self, outcome: Outcome, detail: str) -> None:
        super().__init__(outcome, detail)
        self.outcome = outcome
        self.detail = detail

    def __str__(self) -> str:
        return f"{self.outcome}: {self.detail}"


@dataclass(frozen=True, slots=True)
class ReadResult:
    """What became of one input. There is an article exactly if the outcome is `ok`."""

    input: str
    outcome: Outcome
    detail: str | None
    article: Article | None
    # A capture has the name of its archive, and its record's number there.
    file: str | None = None
    line: int | None = None
