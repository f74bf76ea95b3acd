"""Where JSON keeps its saves: in another product's export, or in any list of objects."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from readcrawl.model import UsageError
from readcrawl.sources import values
from readcrawl.sources.imports import products
from readcrawl.sources.imports.bookmark import Collection
from readcrawl.sources.imports.dates import unix_time
from readcrawl.sources.imports.products import Product
from readcrawl.sources.limits import limited
from readcrawl.sources.lists.headings import Headings, address_heading
from readcrawl.sources.lists.prose import is_address
from readcrawl.sources.lists.rows import ListRow, column_name

Json = dict[str, Any]

# These keys tell a product's saves from the others'. Readeck's also have wallabag's `is_archived`.
_MARKS = (
    (products.READECK, {"url", "is_marked"}),
    (products.WALLABAG, {"url", "is_archived"}),
    (products.WALLABAG, {"url", "is_starred"}),
    (products.WALLABAG, {"url", "is_read"}),
    (products.WALLABAG, {"url", "is_fav"}),
    (products.OMNIVORE, {"url", "slug", "savedAt"}),
    (products.PINBOARD, {"href", "description", "extended"}),
)
_NO_ADDRESS = "a note or file without an address"


def read(document: object) -> Collection | None:
    """The saves in a known service's JSON export. None for any other JSON."""
    if isinstance(document, dict):
        if any("content" in one for one in values.objects(document.get("bookmarks"))):
            return collection(products.KARAKEEP, _karakeep(document))
        if any("links" in one for one in values.objects(document.get("collections"))):
            return _linkwarden(document)
        document = inside(document, "_embedded", "items") or [document]
    items = values.objects(document)
    product = product_of(items)
    return collection(product, items) if product else None


def product_of(items: list[Json]) -> Product | None:
    found = (product for product, marks in _MARKS if any(marks <= one.keys() for one in items))
    return next(found, None)


def collection(product: Product, items: Iterable[Json]) -> Collection:
    # Most other keys are the product's bookkeeping, so only those that a user would write count.
    missed = products.PLAIN.names() - product.names()
    bookmarks, unread = [], set[str]()
    for number, item in enumerate(limited(items), 1):
        record = {column_name(key): value for key, value in item.items()}
        saved_at = unix_time(products.first(record, product.date))
        bookmarks.append(product.bookmark(number, product.address_in(record), saved_at, record))
        unread.update(name for name in record.keys() & missed if record[name])
    return Collection(product.source, bookmarks, unread_columns=tuple(sorted(unread)))


def list_rows(items: list[Any]) -> Iterator[ListRow] | None:
    """The objects as rows. None unless a key such as `url` or `link` has the addresses."""
    objects = values.objects(items)
    keys = list(dict.fromkeys(chain.from_iterable(objects)))
    places = {key: column for column, key in enumerate(keys)}
    counts = Counter(
        places[key]
        for item in objects
        for key, value in item.items()
        if is_address(values.address(value))
    )
    if not (named := address_heading([(0, keys)], counts)):
        return None
    address_key = keys[named[1]]
    missing = f"no address under {values.text(address_key)!r}"
    headings = Headings([values.text(key) for key in keys], named[1])
    names = {key: headings.name(column) for key, column in places.items() if key != address_key}

    def row(number: int, item: object) -> ListRow:
        fields = item if isinstance(item, dict) else {address_key: item}
        cells = {names[key]: _as_text(value) for key, value in fields.items() if key in names}
        address = _as_text(fields.get(address_key)).strip() or missing
        return ListRow(number, address, cells, names.values())

    return (row(number, item) for number, item in enumerate(items, 1))


def _as_text(value: object) -> str:
    if value is None or isinstance(value, str):
        return values.text(value)
    try:
        return values.text(json.dumps(value, ensure_ascii=False))
    except RecursionError:
        raise UsageError("its JSON is nested too deeply") from None


def inside(value: object, *keys: str) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _karakeep(export: Json) -> Iterator[Json]:
    names = {
        values.text(one.get("id")): one.get("name") for one in values.objects(export.get("lists"))
    }
    for item in values.objects(export["bookmarks"]):
        url = inside(item, "content", "url") or item.get("url") or _NO_ADDRESS
        lists = [names.get(values.text(key)) for key in values.items(item.get("lists"))]
        yield {**item, "url": url, "lists": lists}


def _linkwarden(export: Json) -> Collection:
    folders = values.objects(export["collections"])
    pinned = {values.number(link.get("id")) for link in values.objects(export.get("pinnedLinks"))}
    pinned.discard(None)
    links = (
        {
            **link,
            "url": link.get("url") or _NO_ADDRESS,
            # Links that the user did not file are in the collection "Unorganized".
            "folder": [] if folder.get("name") == "Unorganized" else [folder.get("name")],
            "pinned": values.number(link.get("id")) in pinned,
        }
        for folder in folders
        for link in values.objects(folder.get("links"))
    )
    feeds = (one for folder in folders for one in values.objects(folder.get("rssSubscriptions")))
    names = {values.address(feed.get("url")): values.text(feed.get("name")) for feed in feeds}
    return replace(collection(products.LINKWARDEN, links), feeds=tuple(names), feed_names=names)
