from contextlib import closing

import pytest
from hypothesis import settings
from sqlalchemy import make_url

from readcrawl.store.database import Database, sqlite_url
from tests.browsing import PASSWORD, log_in, running_browser
from tests.libraries import Library
from tests.postgres import running_postgres
from tests.running import Workspace
from tests.serving import Server, save, settled
from tests.site import Site, article

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=300, database=None
)
settings.load_profile("seeded")


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture
def new_site():
    sites = []

    def start(*arguments, **options):
        sites.append(Site(*arguments, **options))
        return sites[-1]

    yield start
    for site in sites:
        site.stop()


@pytest.fixture
def site(new_site):
    return new_site()


@pytest.fixture(scope="session")
def new_postgres_database():
    with running_postgres() as new_database:
        yield new_database


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, tmp_path):
    if request.param == "sqlite":
        url = sqlite_url(tmp_path / "library.sqlite3")
    else:
        url = make_url(request.getfixturevalue("new_postgres_database")())
    with closing(Database(url)) as opened:
        yield opened


@pytest.fixture
def library(database):
    return Library(database)


@pytest.fixture
def serve(workspace):
    servers = []

    def start(*arguments, **options):
        servers.append(Server(workspace, *arguments, **options))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()
        assert "Traceback" not in server.log, server.log


@pytest.fixture
def device():
    """Opens a page in a browser profile of its own. No page may raise an error."""
    errors = []
    with running_browser() as browser:

        def open_page(server, **options):
            context = browser.new_context(base_url=server.origin, **options)
            context.on("weberror", lambda error: errors.append(error.error))
            return context.new_page()

        yield open_page
    assert not errors


@pytest.fixture
def reading(serve, site, device):
    """The server, ida's client, her one save, and her list in a browser."""
    server = serve()
    ida = server.user("ida", PASSWORD)
    saved = settled(ida, save(ida, site.add("/a", article(title="Otters")), tags=["salt, sand"]))
    return server, ida, saved, log_in(device(server))
