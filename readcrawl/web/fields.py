"""The types of text that callers send, each with its limit."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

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


class Body(BaseModel):
    """A misspelt field is an error, not a change that silently did not happen."""

    model_config = ConfigDict(extra="forbid", alias_generator=to_camel, allow_inf_nan=False)


def described(problems: Sequence[Mapping[str, Any]]) -> str:
    """Without the input, which may be a password or a whole page."""
    named = ((".".join(map(str, one["loc"])), one["msg"]) for one in problems[:5])
    return "; ".join(f"{field}: {message}" if field else message for field, message in named)
