"""The first account, logging in and out, and the settings."""

import hmac
import math
import re
from typing import Annotated, Any

from fastapi import APIRouter, Request, Response
from fastapi import Form as Field
from fastapi.responses import RedirectResponse

from readcrawl.library.accounts import User
from readcrawl.library.errors import NotFound, TooManyAttempts
from readcrawl.library.transfer.exporting import MOST_CHAPTERS
from readcrawl.model import UsageError
from readcrawl.store.saves import Filter
from readcrawl.web import sessions
from readcrawl.web.gate import MAX_UPLOAD
from readcrawl.web.reader.rendering import Form, Reader, page
from readcrawl.web.services import Id, Services, Using, client_of
from readcrawl.web.wallabag.protocol import CLIENT

router = APIRouter()

Text = Annotated[str, Field(max_length=2000)]
# Anything else, such as //other.example, would send the user to another site.
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")
# What the settings page may have to report.
_NEWS = ("error", "imported", "token", "token_error", "password_changed", "password_error")


@router.get("/setup")
def setup_form(request: Request, using: Using, code: str = "") -> Response:
    if using.accounts.names():
        return RedirectResponse("/login", 303)
    return page(request, "setup.html", None, code=code, name="", error=None)


@router.post("/setup")
def set_up(
    request: Request, using: Using, code: Text = "", name: Text = "", password: Text = ""
) -> Response:
    try:
        if not hmac.compare_digest(
            code.strip().encode(errors="replace"), using.setup_code.encode()
        ):
            raise UsageError("that is not the code that the server printed when it started")
        user = using.accounts.add(name, password, only_if_first=True)
    except UsageError as error:
        return page(request, "setup.html", None, status=403, code=code, name=name, error=str(error))
    return _logged_in(request, using, user, "/")


@router.get("/login")
def login_form(request: Request, using: Using, next: str = "/") -> Response:
    if not using.accounts.names():
        return RedirectResponse("/setup", 303)
    if sessions.user_of(request, using.accounts):
        return RedirectResponse(_own(next), 303)
    return page(request, "login.html", None, next=next, name="", error=None)


@router.post("/login")
def log_in(
    request: Request,
    using: Using,
    name: Text = "",
    password: Text = "",
    next: Annotated[str, Field()] = "/",
) -> Response:
    try:
        if user := using.accounts.log_in(name, password, client_of(request)):
            return _logged_in(request, using, user, next)
        status, error = 401, "wrong name or password"
    except TooManyAttempts as refusal:
        status, error = 429, str(refusal)
    return page(request, "login.html", None, status=status, next=next, name=name, error=error)


@router.post("/logout")
def log_out(user: Reader, using: Using, _: Form) -> Response:
    using.accounts.revoke(user, user.token_id or 0)
    response = RedirectResponse("/login", 303, {"Clear-Site-Data": '"storage"'})
    response.delete_cookie(sessions.COOKIE)
    return response


@router.get("/settings")
def settings(request: Request, user: Reader, using: Using, changed: str = "") -> Response:
    return settings_page(request, user, using, password_changed=changed == "password")


@router.post("/settings/password")
def change_password(request: Request, user: Reader, using: Using, form: Form) -> Response:
    try:
        if not using.accounts.log_in(user.name, str(form.get("current")), client_of(request)):
            raise UsageError("the current password is wrong")
        using.accounts.set_password(user, str(form.get("password", "")))
    except (UsageError, TooManyAttempts) as error:
        status = 422 if isinstance(error, UsageError) else 429
        return settings_page(request, user, using, status=status, password_error=str(error))
    return _logged_in(request, using, user, "/settings?changed=password#account")


@router.post("/settings/tokens")
def add_token(request: Request, user: Reader, using: Using, form: Form) -> Response:
    try:
        token = using.accounts.new_named_token(user, str(form.get("name", "")))
    except UsageError as error:
        return settings_page(request, user, using, status=422, token_error=str(error))
    return settings_page(request, user, using, token=token)


@router.post("/settings/tokens/{token_id}/revoke")
def revoke_token(request: Request, token_id: Id, user: Reader, using: Using, _: Form) -> Response:
    try:
        using.accounts.revoke(user, token_id)
    except NotFound:
        error = "that token was revoked already, so nothing was changed"
        return settings_page(request, user, using, status=404, token_error=error)
    return RedirectResponse("/settings#tokens", 303)


def settings_page(request: Request, user: User, using: Services, **news: Any) -> Response:
    values = {**dict.fromkeys(_NEWS), "max_upload": MAX_UPLOAD, **news}
    unread = using.saves.listing(user.id, Filter(archived=False, only_own=True), None, 1)["total"]
    values |= {"volumes": math.ceil(unread / MOST_CHAPTERS), "most_chapters": MOST_CHAPTERS}
    values |= {"origin": using.exposure.public_origin or "", "client": CLIENT}
    return page(request, "settings.html", user, tokens=using.accounts.tokens(user), **values)


def _logged_in(request: Request, using: Services, user: User, target: str) -> Response:
    response = RedirectResponse(_own(target), 303)
    sessions.begin(request, response, using.accounts, user)
    return response


def _own(path: str) -> str:
    return path if _OWN_PATH.fullmatch(path) else "/"
