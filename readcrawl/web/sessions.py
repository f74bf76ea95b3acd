"""The reader's login: a token in a cookie, and a CSRF token that is derived from it."""

import hmac

from fastapi import HTTPException, Request, Response

from readcrawl.library.accounts import Accounts, User

COOKIE = "readcrawl_session"
LIFETIME = 365 * 24 * 3600


def user_of(request: Request, accounts: Accounts) -> User | None:
    token = request.cookies.get(COOKIE)
    return accounts.holder_of(token) if token else None


def begin(request: Request, response: Response, accounts: Accounts, user: User) -> None:
    _, token = accounts.new_token(user, "browser", LIFETIME)
    is_https = request.headers.get("origin", str(request.url)).startswith("https:")
    # Lax, so that the bookmarklet and links from other sites find the user logged in.
    response.set_cookie(COOKIE, token, LIFETIME, httponly=True, samesite="lax", secure=is_https)


def csrf_token(request: Request) -> str:
    return hmac.new(request.cookies.get(COOKIE, "").encode(), b"csrf", "sha256").hexdigest()


def check_csrf(request: Request, given: object) -> None:
    if not hmac.compare_digest(str(given).encode(errors="replace"), csrf_token(request).encode()):
        raise HTTPException(403, "this page is from an earlier login; reload it and try again")
