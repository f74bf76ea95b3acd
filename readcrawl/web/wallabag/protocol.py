"""How wallabag's clients spell a request, and what they need of a reply."""

import json
import logging
import re
from collections.abc import Callable
from html import unescape
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Depends, HTTPException, Request, Response

from readcrawl.library.accounts import User
from readcrawl.library.fields import tag_names
from readcrawl.model import UsageError
from readcrawl.store.schema import storable
from readcrawl.web.services import Services, Using

PREFIX = "/wallabag"
CLIENT = "readcrawl"
# The release whose API this is. Clients compare it as text, and turn features on by it.
API_VERSION = "2.6.14"
CROSS_ORIGIN = {
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Allow-Headers": "Authorization, Content-Type",
    "Access-Control-Allow-Methods": "GET, POST, PUT, PATCH, DELETE",
    "Access-Control-Max-Age": "3600",
    "Cross-Origin-Resource-Policy": "cross-origin",
}

_ERRORS = {400: "invalid_request", 401: "invalid_grant", 404: "not_found"}
_LONGEST_FORM_FIELD = 25 << 20
_SECRET_IN_PATH = re.compile(r"(?<=/images/).*|\?.*", re.S)
_Route = TypeVar("_Route", bound=Callable[..., Any])


def is_wallabag(path: str) -> bool:
    return f"{path}/".startswith(f"{PREFIX}/")


def route(router: APIRouter, methods: str, path: str) -> Callable[[_Route], _Route]:
    """Under /api, with `.json` and without."""

    def add(function: _Route) -> _Route:
        for ending in (".json", ""):
            router.add_api_route(f"{PREFIX}/api/{path}{ending}", function, methods=methods.split())
        return function

    return add


def encoded(value: object) -> bytes:
    """iOS fails on half of a surrogate pair, escaped or not."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")


def reply(value: object, status: int = 200, headers: Any = None) -> Response:
    return Response(encoded(value), status, headers, "application/json")


def error_reply(status: int, message: str, headers: Any = None, name: str = "") -> Response:
    status = 400 if status == 422 else status
    name = name or _ERRORS.get(status, "error")
    return reply({"error": name, "error_description": message}, status, headers)


def token_in(request: Request) -> str:
    """Never the reader's cookie, since any site may send requests here."""
    kind, _, token = request.headers.get("authorization", "").partition(" ")
    if kind.lower() == "bearer":
        return token.strip()
    return request.query_params.get("access_token", "")


def _user(request: Request, using: Using) -> User:
    if user := (token := token_in(request)) and using.app_logins.holder_of(token):
        return user
    raise HTTPException(401, "the token is missing or has expired", {"WWW-Authenticate": "Bearer"})


class Given:
    """The values of a query, a form or a JSON body. Null counts as absent."""

    def __init__(self, values: dict[str, Any], *, is_escaped: bool = False) -> None:
        self.values, self._is_escaped = values, is_escaped

    def text(self, name: str, most: int | None = 2000) -> str:
        value = self.values.get(name)
        if isinstance(value, dict | list):
            raise UsageError(f"{name} must be text")
        text = "" if value is None else storable(str(value))
        if most and len(text) > most:
            raise UsageError(f"{name} is too long; the most is {most:,} characters")
        return text

    def label(self, name: str, most: int = 2000) -> str:
        """The browser extension escapes a title or tags as HTML."""
        value = self.values.get(name)
        text = (
            storable(",".join(map(str, value)))
            if isinstance(value, list)
            else self.text(name, None)
        )
        return (unescape(text) if self._is_escaped else text)[:most].strip()

    def flag(self, name: str) -> bool | None:
        flags = {"": None, "0": False, "false": False, "1": True, "true": True}
        if (text := self.text(name).lower()) not in flags:
            raise UsageError(f"{name} must be 0 or 1")
        return flags[text]

    def number(self, name: str, default: int) -> int:
        text = self.text(name).partition(".")[0]
        if text and not re.fullmatch("-?[0-9]{1,20}", text):
            raise UsageError(f"{name} must be a whole number")
        return int(text) if text else default

    def choice(self, name: str, *choices: str) -> Any:
        """The first is the default."""
        if (text := self.text(name).lower() or choices[0]) not in choices:
            raise UsageError(f"{name} must be {' or '.join(choices)}")
        return text


async def _given(request: Request) -> Given:
    values: dict[str, Any] = dict(request.query_params)
    if "json" not in request.headers.get("content-type", "").lower():
        form = await request.form(max_files=0, max_fields=100, max_part_size=_LONGEST_FORM_FIELD)
        values |= form
    elif (body := await request.body()).strip():
        try:
            # Lua writes an empty table as a list.
            values |= json.loads(body) or {}
        except (ValueError, TypeError, RecursionError):
            raise UsageError("the body must be a JSON object") from None
    return Given(values, is_escaped="-extension://" in request.headers.get("origin", ""))


def tags_in(given: Given, using: Services, user_id: int) -> list[str]:
    """Commas part them, except inside a tag that the user has already."""
    text, names = given.label("tags", 20_000), []
    for whole in using.syncing.tags_with_commas(user_id) if "," in text else ():
        text, count = re.subn(rf"(^|,)\s*{re.escape(whole)}\s*(?=,|$)", "", text, flags=re.I)
        names += [whole] * bool(count)
    return tag_names([*names, *text.split(",")])


def hide_secrets(record: logging.LogRecord) -> bool:
    """For the access log. One client sends its password in the query."""
    if isinstance(record.args, tuple):
        record.args = tuple(
            _SECRET_IN_PATH.sub("…", one)
            if isinstance(one, str)
            and (PREFIX in one or "/oauth/" in one or "access_token=" in one)
            else one
            for one in record.args
        )
    return True


App = Annotated[User, Depends(_user)]
Values = Annotated[Given, Depends(_given)]
