"""Error pages. An error in Settings is shown there, with what was not done."""

from contextlib import suppress

from fastapi import Request, Response
from sqlalchemy.exc import OperationalError

from readcrawl.web import sessions
from readcrawl.web.reader.account_pages import settings_page
from readcrawl.web.reader.rendering import page

# By the last part of the path: where Settings shows the error, and what was not done.
_ACTIONS = {
    "import": ("error", "Nothing was imported"),
    "export": ("error", "Nothing was exported"),
    "revoke": ("token_error", "Nothing was revoked"),
    "tokens": ("token_error", "No token was made"),
    "password": ("password_error", "Your password was not changed"),
}
_PARTLY_IMPORTED = "Part of the file may have been imported. Importing it again adds only the rest"


def error_page(request: Request, status: int, message: str) -> Response:
    action = request.url.path.rpartition("/")[2]
    if action in _ACTIONS:
        place, outcome = _ACTIONS[action]
        # An import is written in parts, and the server may fail between two of them.
        has_begun = action == "import" and hasattr(request.state, "has_form")
        message += f". {_PARTLY_IMPORTED if has_begun and status >= 500 else outcome}"
        using = request.app.state.services
        with suppress(OperationalError):
            if user := sessions.user_of(request, using.accounts):
                return settings_page(request, user, using, status=status, **{place: message})
    return page(request, "problem.html", None, status=status, message=message)
