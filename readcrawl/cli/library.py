"""Commands that work on the library directly, whether or not the server is running."""

import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from readcrawl.cli.scrapy_options import tell
from readcrawl.model import UsageError

if TYPE_CHECKING:
    from readcrawl.library.accounts import Accounts
    from readcrawl.store.database import Database

_password_stdin = click.option(
    "--password-stdin", is_flag=True, help="Read the password from standard input."
)


@contextmanager
def opened_library() -> Iterator["Database"]:
    from readcrawl.store.database import Database, configured_url

    with closing(Database(configured_url())) as database:
        yield database


@contextmanager
def _accounts() -> Iterator["Accounts"]:
    from readcrawl.library.accounts import Accounts

    with opened_library() as database:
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

    with opened_library() as database, database.writing() as db:
        pages.make_all_due(db, time.time())
    tell("Every page is due. The server fetches them in the background.")


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
def backup(file: Path) -> None:
    """Copy the library to FILE, also while the server runs."""
    from readcrawl.store.backup import back_up

    with opened_library() as database:
        back_up(database, file)
        tell(f"Backed up {database.name} to {file}")


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
def restore(file: Path) -> None:
    """Copy a backup into an empty library."""
    from readcrawl.store import backup

    with opened_library() as database:
        backup.restore(file, database)
        tell(f"Restored {file} to {database.name}")
