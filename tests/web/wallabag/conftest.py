"""These tests share one real server, and each has a user of its own."""

from contextlib import closing

import pytest

from readcrawl.store.database import Database, sqlite_url
from tests.libraries import Library
from tests.running import Workspace
from tests.serving import Server
from tests.web.wallabag.steps import new_user
from tests.web.wallabag_apps import (
    QUIET,
    connect,
)


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    server = Server(Workspace(tmp_path_factory.mktemp("wallabag"), forks=True), "-v", *QUIET)
    with closing(Database(sqlite_url(server.workspace.home / "library.sqlite3"))) as database:
        server.library = Library(database)
        yield server
    server.stop()
    assert "Traceback" not in server.log, server.log


@pytest.fixture
def user(server):
    return new_user(server)


@pytest.fixture
def app(server, user):
    return connect(server, user.name)


@pytest.fixture
def own(server, user):
    """The same user in readcrawl's own API."""
    return server.client(server.library.accounts.new_token(user, "test")[1])
