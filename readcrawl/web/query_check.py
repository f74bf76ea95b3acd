"""A misspelt option is an error, not a choice that silently had no effect."""

from fastapi import Request
from fastapi.dependencies.utils import get_flat_params
from fastapi.params import Query

from readcrawl.model import UsageError


async def refuse_unknown_options(request: Request) -> None:
    """Runs for every route under /api/v1, and reads the route's options from its signature."""
    if not (request.query_params and request.scope["path"].startswith("/api/v1/")):
        return
    fields = get_flat_params(request.scope["route"].dependant)
    known = {field.alias for field in fields if isinstance(field.field_info, Query)}
    for name in request.query_params:
        if name not in known:
            takes = ", ".join(sorted(known)) or "none"
            advice = ". In url, write & as %26" if "url" in known else ""
            raise UsageError(f"unknown option {name[:100]!r}; this route takes {takes}{advice}")
