"""Puts each route's replies into the OpenAPI document.

FastAPI's `response_model` would also validate every reply, and drop the fields that it lacks.
"""

from functools import cache
from http import HTTPStatus

from fastapi import FastAPI
from pydantic.json_schema import models_json_schema

from readcrawl.web.extraction_routes import STATUSES
from readcrawl.web.fields import Json

# The name of a model in `replies`, and those of the routes' functions that answer with it.
_ROUTES = {
    "Article": "drop_in fetch_article extract_article",
    "BatchLine": "fetch_articles",
    "Save": "add_save change_save restore_save refresh_save look_for_a_copy",
    "SaveWithArticle": "get_save",
    "Saves": "list_saves",
    "Selection": "select_saves",
    "Versions": "list_versions",
    "VersionWithArticle": "get_version",
    "Counts": "list_tags list_sites",
    "Highlight": "add_highlight change_highlight restore_highlight",
    "Highlights": "list_highlights",
    "DeletedSaves": "deleted_saves",
    "DeletedHighlights": "deleted_highlights",
    "NewToken": "log_in",
    "Tokens": "list_tokens",
    "OperationResults": "apply_operations",
    "Stamps": "offline_articles",
    "Feed": "follow_feed get_feed refresh_feed restore_feed",
    "FoundFeeds": "find_feeds",
    "LookupCounts": "look_for_all_copies count_lookups",
    "Feeds": "list_feeds",
}
_MODEL_OF = {route: name for name, routes in _ROUTES.items() for route in routes.split()}
_FORMATS = ("text/markdown", "text/plain", "text/html")


def describe_replies(app: FastAPI) -> None:
    plain = app.openapi

    @cache
    def described() -> Json:
        document = plain()
        schemas = document["components"]["schemas"]
        # Errors in a request have the shape of all other errors.
        del schemas["HTTPValidationError"], schemas["ValidationError"]
        schemas |= _schemas()
        for path, methods in document["paths"].items():
            for operation in methods.values() if path.startswith("/api") else ():
                _describe(operation["operationId"].partition("_api")[0], operation["responses"])
        return document

    app.openapi = described  # type: ignore[method-assign]


def _schemas() -> Json:
    # Making the models would delay the server's start.
    from readcrawl.web import replies

    names = (*_ROUTES, "Error", "ReadFailure")
    _, found = models_json_schema(
        [(getattr(replies, name), "serialization") for name in names],
        ref_template="#/components/schemas/{model}",
    )
    return dict(found["$defs"])


def _describe(route: str, responses: Json) -> None:
    responses.pop("422", None)
    success = responses[min(responses)]
    if name := _MODEL_OF.get(route):
        success["content"] = {kind: {"schema": _reference(name)} for kind in success["content"]}
    if route == "add_save":
        responses["200"] = {**success, "description": "The save that you had already"}
    if route == "drop_in":
        responses["500"] = _error("The address gave no article", _reference("ReadFailure"))
    if route in ("fetch_article", "extract_article"):
        success["content"] |= {kind: {"schema": {"type": "string"}} for kind in _FORMATS}
        either = {"anyOf": [_reference("ReadFailure"), _reference("Error")]}
        for status in sorted(set(STATUSES.values())):
            reasons = ", ".join(outcome for outcome, its in STATUSES.items() if its == status)
            responses[str(status)] = _error(f"{HTTPStatus(status).phrase}: {reasons}", either)
    responses["default"] = _error(
        "Such as 401 without a token, 404 for an unknown id, 422 for bad input, 503 when busy",
        _reference("Error"),
    )


def _error(description: str, schema: Json) -> Json:
    return {"description": description, "content": {"application/json": {"schema": schema}}}


def _reference(name: str) -> Json:
    return {"$ref": f"#/components/schemas/{name}"}
