"""From whatever stopped a download to the outcome that the report shows."""

from http import HTTPStatus

from readcrawl.model import Failure, Outcome


class Refusal(Exception):
    """A download that ended in a known way. An `outage` lets a stored copy stand in."""

    def __init__(self, outcome: Outcome, detail: str, *, outage: bool = False) -> None:
        super().__init__(detail)
        self.failure = Failure(outcome, detail, outage)
        self.outage = outage


class TransientRefusal(Refusal):
    """Worth another try."""

    def __init__(self, outcome: Outcome, detail: str) -> None:
        super().__init__(outcome, detail, outage=True)


def failure_from(error: BaseException) -> Failure:
    if isinstance(error, Refusal):
        return error.failure
    return Failure(Outcome.NETWORK_ERROR, f"{type(error).__name__}: {error}", outage=True)


def http_failure(status: int) -> Failure:
    phrase = next((known.phrase for known in HTTPStatus if known == status), "")
    return Failure(Outcome.HTTP_ERROR, f"HTTP {status} {phrase}".strip(), is_outage(status))


def is_outage(status: int) -> bool:
    return status >= 500 or status in (408, 429)
