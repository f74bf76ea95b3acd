"""Logging in for a token, and revoking tokens."""

from typing import Any

from fastapi import APIRouter, HTTPException, Request

from readcrawl.web.fields import Body, Line, Name
from readcrawl.web.services import Caller, Id, Using, client_of

router = APIRouter(prefix="/api/v1/tokens", tags=["tokens"])


class Login(Body):
    user: Name
    password: Line
    name: Name = "API"


@router.post("", status_code=201)
def log_in(login: Login, request: Request, using: Using) -> dict[str, Any]:
    """A new token. It is shown this once; only its hash is stored."""
    user = using.accounts.log_in(login.user, login.password, client_of(request))
    if user is None:
        raise HTTPException(401, "wrong name or password")
    token_id, token = using.accounts.new_token(user, login.name)
    return {"id": token_id, "name": login.name, "token": token}


@router.get("")
def list_tokens(user: Caller, using: Using) -> dict[str, Any]:
    return {"items": using.accounts.tokens(user)}


@router.delete("/{token_id}", status_code=204)
def revoke_token(token_id: Id, user: Caller, using: Using) -> None:
    using.accounts.revoke(user, token_id)
