"""What callers may send, with its limits, and how they are told of a mistake."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from fastapi import Query, Request, params
from fastapi.dependencies.utils import get_flat_params
from pydantic import AfterValidator, BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from readcrawl.model import UsageError
from readcrawl.urls import MAX_URL_LENGTH


def _storable(text: str) -> str:
    if "\0" in text:
        raise ValueError("must not hold a NUL character")
    return text


_Storable = AfterValidator(_storable)
Name = Annotated[str, Field(max_length=200), _Storable]
Line = Annotated[str, Field(max_length=2000), _Storable]
Passage = Annotated[str, Field(max_length=50_000), _Storable]
Address = Annotated[str, Field(max_length=MAX_URL_LENGTH), _Storable]
Position = Annotated[int, Field(ge=0, lt=2**31)]
Limit = Annotated[int, Query(ge=1, le=1000)]
Json = dict[str, Any]

_NAMES: dict[object, str] = {
    "url": "the address",
    "title": "the title",
    "note": "the note",
    "quote": "the highlighted text",
    "q": "the search",
    **dict.fromkeys(("tag", "tags", "to"), "the tag"),
}


class Body(BaseModel):
    """A misspelt field is an error, not a change that silently did not happen."""

    model_config = ConfigDict(extra="forbid", alias_generator=to_camel, allow_inf_nan=False)


async def refuse_unknown_options(request: Request) -> None:
    """A misspelt option is an error too. The known ones come from the route's signature."""
    if not (request.query_params and request.scope["path"].startswith("/api/v1/")):
        return
    fields = get_flat_params(request.scope["route"].dependant)
    known = {field.alias for field in fields if isinstance(field.field_info, params.Query)}
    for name in request.query_params:
        if name not in known:
            takes = ", ".join(sorted(known)) or "none"
            advice = ". In url, write & as %26" if "url" in known else ""
            raise UsageError(f"unknown option {name[:100]!r}; this route takes {takes}{advice}")


def described(problems: Sequence[Mapping[str, Any]], request: Request) -> str:
    """Describes validation errors without the input, which may be a password or a page."""
    if "x-csrf-token" in request.headers or not request.url.path.startswith("/api"):
        return _described_plainly(problems[0])
    named = ((".".join(map(str, one["loc"])), one["msg"]) for one in problems[:5])
    return "; ".join(f"{field}: {message}" if field else message for field, message in named)


def _described_plainly(problem: Mapping[str, Any]) -> str:
    """For someone in the reader, who has never seen the API's names."""
    field = next((part for part in reversed(problem["loc"]) if part in _NAMES), None)
    name, most = _NAMES.get(field, "that"), problem.get("ctx", {}).get("max_length")
    if problem["type"] == "string_too_long":
        return f"{name} is too long; the most is {most:,} characters"
    if problem["type"] == "too_long":
        return f"that is too many at once; the most is {most:,}"
    if field:
        is_empty = problem["type"] in ("missing", "string_pattern_mismatch")
        return f"{name} is empty" if is_empty else f"{name} has characters that cannot be kept"
    is_link = problem["loc"][:1] in (("query",), ("path",))
    return "this link is not valid" if is_link else "the server did not understand the request"
