"""The shapes of the API's replies. They only describe: no reply passes through them."""

from typing import Any, Literal, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, create_model
from pydantic.alias_generators import to_camel, to_snake

from readcrawl import model
from readcrawl.model import FIELDS, Outcome


class Reply(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)


# Before Python 3.12, pydantic cannot read the standard library's TypedDict.
_CHUNK_FIELDS: dict[str, Any] = {k: (v, ...) for k, v in get_type_hints(model.Chunk).items()}
_Chunk: Any = create_model("Chunk", **_CHUNK_FIELDS)


def _article_fields() -> dict[str, Any]:
    """Derived from `model.Article`, so that a new field cannot be forgotten here."""
    declared = get_type_hints(model.Article) | {"chunk_list": list[_Chunk]}
    computed = {"length": int, "word_count": int, "reading_minutes": int, "content_hash": str}
    return {
        to_snake(name): ((declared | computed)[attribute], None)
        for name, attribute in FIELDS.items()
    }


class Article(create_model("Fields", __base__=Reply, **_article_fields())):  # type: ignore[misc]
    """`content` is sanitized HTML. `partial` says why the text is known to be incomplete.

    With the option `fields`, it has only those.
    """


class Error(Reply):
    error: str


class ReadFailure(Error):
    reason: Outcome
    detail: str


class BatchLine(Reply):
    """One line of the reply."""

    index: int = Field(description="The address's place in `urls`, from 0.")
    input: str
    outcome: Outcome
    detail: str | None
    article: Article | None


class Trouble(Reply):
    reason: str | None
    detail: str | None
    message: str | None = Field(description="The same in words for a person.")
    wants_login: bool


class Refresh(Trouble):
    state: Literal["pending", "updated", "unchanged", "changed", "failed"]


class Lookup(Reply):
    state: Literal["pending", "found", "none", "withheld", "failed"]
    detail: str | None


class LookupCounts(Reply):
    pending: int
    found: int
    none: int
    withheld: int
    failed: int


class Save(Trouble):
    id: int
    url: str
    title: str | None
    saved_title: str | None
    own_title: str | None
    earlier_titles: list[str]
    status: Literal["pending", "ready", "failed"]
    tags: list[str]
    note: str | None
    archived: bool
    favorite: bool
    progress: float
    saved_at: str
    site_name: str | None
    excerpt: str | None
    image: str | None
    reading_minutes: int | None
    revision: int | None = Field(description="The version that it shows.")
    changed: str | None = Field(description="Why the page's latest version is not shown.")
    refresh: Refresh | None
    feed: int | None = Field(description="The id of the feed whose entry it is.")
    feed_title: str | None
    wayback: Lookup | None = Field(description="How the request for an archived copy stands.")


class OtherSave(Reply):
    id: int
    url: str


class SaveWithArticle(Save):
    place: str | None = Field(description="The reader's own mark of the reading position.")
    same_as: list[OtherSave]
    article: Article | None


class ListedSave(Save):
    snippet: list[str] | None = Field(None, description="Before the match, it, and after it.")


class SelectedSave(Reply):
    id: int
    archived: bool
    favorite: bool
    tags: list[str]


class Version(Reply):
    revision: int
    kind: str
    at: str
    title: str | None
    word_count: int
    reading_minutes: int
    partial: str | None
    pages: int
    copied_from: str | None
    archived_at: str | None
    shown: bool
    latest: bool


class VersionWithArticle(Version):
    article: Article


class Count(Reply):
    name: str
    count: int


class Highlight(Reply):
    id: int
    quote: str
    note: str | None
    placed: bool
    prefix: str
    suffix: str
    start: int | None
    end: int | None
    offset: int | None
    end_offset: int | None
    changed: bool
    current: str | None = Field(description="Its words as they are now, if they were edited.")
    revision: int | None
    created_at: str
    updated_at: str


class DeletedSave(Save):
    deleted_at: str


class DeletedHighlight(Reply):
    id: int
    save: int
    title: str | None
    quote: str
    note: str | None
    deleted_at: str


class NewToken(Reply):
    id: int
    name: str
    token: str


class Token(Reply):
    id: int
    name: str
    created_at: str
    used_at: str | None


class OperationResult(Reply):
    id: int | None = None
    error: str | None = None
    known_since: str | None = Field(None, description="When it was saved, if it was before.")
    missing: int | None = Field(None, description="How many of its `saves` no longer exist.")


class OperationResults(Reply):
    results: list[OperationResult]


class Stamp(Reply):
    id: int
    stamp: str


class Feed(Reply):
    id: int
    url: str
    title: str | None
    status: Literal["pending", "ready", "failed"]
    detail: str | None
    note: str | None = Field(description="What was missing when it was last read.")
    read_at: str | None


class FoundFeed(Reply):
    url: str
    title: str | None
    entries: int
    id: int | None = Field(description="Null unless you follow it.")


def _list(name: str, item: Any, **others: Any) -> type[Reply]:
    fields: dict[str, Any] = {k: (v, ...) for k, v in {"items": list[item], **others}.items()}
    return create_model(name, __base__=Reply, **fields)


Saves = _list("Saves", ListedSave, next=str | None, total=int)
DeletedSaves = _list("DeletedSaves", DeletedSave, next=str | None)
DeletedHighlights = _list("DeletedHighlights", DeletedHighlight, next=str | None)
Selection = _list("Selection", SelectedSave)
Versions = _list("Versions", Version)
Counts = _list("Counts", Count)
Highlights = _list("Highlights", Highlight)
Tokens = _list("Tokens", Token)
Stamps = _list("Stamps", Stamp)
Feeds = _list("Feeds", Feed)
FoundFeeds = _list("FoundFeeds", FoundFeed)
