"""What a program gets for an address."""

from dataclasses import dataclass
from typing import Self

from readcrawl.model import Article, Failure, Outcome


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


@dataclass(frozen=True, slots=True)
class Answer:
    """The engine's reply for one address."""

    value: Article | Failure
    # What a crawl's report would say of the article.
    note: str | None = None
    # The address of a followed site's page. An answer without one ends the walk.
    page: str | None = None

    @classmethod
    def failed(cls, outcome: Outcome, detail: str) -> Self:
        return cls(Failure(outcome, detail))

    def article(self) -> Article:
        if isinstance(self.value, Failure):
            raise ReadError(self.value.outcome, self.value.detail)
        return self.value

    def result_for(self, given: str) -> ReadResult:
        if isinstance(self.value, Failure):
            return ReadResult(given, self.value.outcome, self.value.detail, None)
        return ReadResult(given, Outcome.OK, self.note, self.value)
