"""Commands that work on the library directly, whether or not the server is running."""

import asyncio
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click

from readcrawl.cli.scrapy_options import scrapy_settings, tell
from readcrawl.model import UsageError

if TYPE_CHECKING:
    from readcrawl.library.accounts import Accounts
    from readcrawl.store.database import Database
    from readcrawl.store.saves import Filter

_KINDS = {".json": "json", ".csv": "csv", ".zip": "markdown", ".epub": "epub"}
_user = click.option("--user", "name", metavar="NAME", required=True, help="Whose library.")
_password_stdin = click.option(
    "--password-stdin", is_flag=True, help="Read the password from standard input."
)


@contextmanager
def _library() -> Iterator["Database"]:
    from readcrawl.store.database import Database, configured_url

    with closing(Database(configured_url())) as database:
        yield database


@contextmanager
def _accounts() -> Iterator["Accounts"]:
    from readcrawl.library.accounts import Accounts

    with _library() as database:
        yield Accounts(database)


def _password(from_stdin: bool) -> str | None:
    if from_stdin:
        return sys.stdin.readline().rstrip("\r\n")
    if sys.stdin.isatty():
        return str(click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    return None


@click.group()
def user() -> None:
    """Manage the library's users."""


@user.command()
@click.argument("name")
@_password_stdin
def add(name: str, password_stdin: bool) -> None:
    """Add a user and print an API token. Without a terminal, no password is set."""
    with _accounts() as accounts:
        added = accounts.add(name, _password(password_stdin))
        click.echo(accounts.new_token(added, "command line")[1])


@user.command("list")
def list_users() -> None:
    """Print each user's name."""
    with _accounts() as accounts:
        for name in accounts.names():
            click.echo(name)


@user.command()
@click.argument("name")
@_password_stdin
def password(name: str, password_stdin: bool) -> None:
    """Set a user's password."""
    with _accounts() as accounts:
        named, new = accounts.named(name), _password(password_stdin)
        if new is None:
            raise UsageError("there is no terminal to ask at; use --password-stdin")
        accounts.set_password(named, new)


@user.command()
@click.argument("name")
@click.option("--revoke-others", is_flag=True, help="Revoke the user's other tokens.")
def token(name: str, revoke_others: bool) -> None:
    """Print a new API token for a user."""
    with _accounts() as accounts:
        named = accounts.named(name)
        for old in accounts.tokens(named) if revoke_others else ():
            accounts.revoke(named, old["id"])
        click.echo(accounts.new_token(named, "command line")[1])


@user.command()
@click.argument("name")
@click.confirmation_option(prompt="Remove this user with all their saves and highlights?")
def remove(name: str) -> None:
    """Remove a user, with their saves and highlights."""
    with _accounts() as accounts:
        accounts.remove(accounts.named(name))


@click.command()
def refresh() -> None:
    """Have the server refresh every saved page."""
    from readcrawl.store import pages

    with _library() as database, database.writing() as db:
        pages.make_all_due(db, time.time())
    tell("Every page is due. The server fetches them in the background.")


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
def backup(file: Path) -> None:
    """Copy the library to FILE, also while the server runs."""
    from readcrawl.store.backup import back_up

    with _library() as database:
        back_up(database, file)
        tell(f"Backed up {database.name} to {file}")


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
def restore(file: Path) -> None:
    """Copy a backup into an empty library."""
    from readcrawl.store import backup

    with _library() as database:
        backup.restore(file, database)
        tell(f"Restored {file} to {database.name}")


@click.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@_user
def import_file(file: Path, name: str) -> None:
    """Import another service's export, bookmarks or a list."""
    from readcrawl.library.accounts import Accounts
    from readcrawl.library.transfer.importing import import_collection
    from readcrawl.sources.imports.recognition import read_collection

    with _library() as database:
        user = Accounts(database).named(name)
        try:
            with file.open("rb") as opened:
                collection = read_collection(opened, str(file))
        except OSError as error:
            raise UsageError(f"cannot read {file}: {error.strerror}") from error
        result = import_collection(database, user.id, collection)
    for line in result.skipped:
        tell(f"Skipped {line}")
    click.echo(result.summary())
    if result.added:
        tell("`readcrawl serve` fetches the pages in the background.")


@click.command()
@_user
@click.option(
    "-O", "out", metavar="FILE", type=click.Path(path_type=Path), help="Else standard output."
)
@click.option(
    "-f",
    "--format",
    "kind",
    type=click.Choice(list(_KINDS.values())),
    help="Else by FILE's ending, else json.",
)
@click.option("--tag", help="Only saves with this tag.")
@click.option("--unread", is_flag=True, help="Only saves that are not archived.")
@click.option("--id", "ids", type=click.IntRange(1, 10**9), multiple=True, help="Only these saves.")
@click.option(
    "--volume", type=click.IntRange(1), help="For an EPUB: which 500 saves, 1 for the newest."
)
def export(
    name: str,
    out: Path | None,
    kind: str | None,
    tag: str | None,
    unread: bool,
    ids: tuple[int, ...],
    volume: int | None,
) -> None:
    """Export a user's saves, articles and highlights."""
    from readcrawl.library.accounts import Accounts
    from readcrawl.store.saves import Filter

    kind = kind or _KINDS.get(out.suffix.lower() if out else ".json")
    if kind is None:
        raise UsageError(f"cannot tell the format of {out}: end it in {', '.join(_KINDS)}")
    if volume and kind != "epub":
        raise UsageError("--volume is only for an EPUB")
    wanted = Filter(archived=False if unread else None, tag=tag, ids=ids or None)
    try:
        # The export is finished before any file is replaced or anything is printed.
        with (
            _library() as database,
            tempfile.TemporaryDirectory(dir=out and out.parent) as folder,
        ):
            partial = Path(folder, "export")
            with partial.open("w+b") as file:
                user_id = Accounts(database).named(name).id
                asyncio.run(_write(database, file, kind, user_id, wanted, volume))
                if out is None:
                    file.seek(0)
                    shutil.copyfileobj(file, sys.stdout.buffer)
            if out:
                partial.replace(out)
    except OSError as error:
        raise UsageError(f"cannot write {out or 'the export'}: {error.strerror}") from error


async def _write(
    database: "Database",
    file: BinaryIO,
    kind: str,
    user_id: int,
    wanted: "Filter",
    volume: int | None,
) -> None:
    from readcrawl.library.transfer.exporting import Exports

    if kind != "epub":
        for line in await Exports(database).write(file, kind, user_id, wanted):
            tell(f"Incomplete: {line}")
        return
    from readcrawl.crawl.embedded import embedded_engine
    from readcrawl.library.images import Images

    # A book needs the images that nobody has looked at yet.
    async with embedded_engine(scrapy_settings((), verbose=False)) as engine:
        exports = Exports(database, Images(database, engine.resource))
        for line in await exports.write(file, kind, user_id, wanted, volume):
            tell(f"Not in the book: {line}")
