import compileall
import re
import shutil
from contextlib import closing

import pytest
from hypothesis import settings
from sqlalchemy import make_url

from readcrawl.store.database import Database, sqlite_url
from tests.browsing import HEADLESS_SHELL, PASSWORD, log_in, new_profile, running_browser
from tests.libraries import Library
from tests.postgres import running_postgres
from tests.running import ROOT, Workspace
from tests.serving import Server, save, settled
from tests.site import Site, article

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=300, database=None
)
settings.load_profile("seeded")


settings.register_profile("quick", settings.get_profile("seeded"), max_examples=10)

# A test that has one of these starts a command, a server or a browser.
SLOW_FIXTURES = {"workspace", "device", "new_postgres_database"}
# These need a system package, or take seconds each.
SLOW_TESTS = re.compile(
    r"/test_(pdf|model|python_calls|wallabag|fuzzing|pool|limits|large_|properties|chosen_fields)"
    r"|postgres|chromium|epubcheck|large|anywhere"
)


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="only the tests that run in this process")


def pytest_make_parametrize_id(val, argname):
    """gzip and ZIP data hold the time, and xdist stops if its workers name a test differently."""
    return argname if isinstance(val, bytes) else None


def pytest_collection_modifyitems(config, items):
    def is_slow(item):
        return SLOW_TESTS.search(item.nodeid) or SLOW_FIXTURES & {*item.fixturenames}

    if config.getoption("quick"):
        items[:] = [item for item in items if not is_slow(item)]


def pytest_configure(config):
    if config.getoption("quick"):
        settings.load_profile("quick")
    config.addinivalue_line("markers", "new_interpreters: commands are not forked")
    config.addinivalue_line("markers", "full_chromium: crawls use the browser that they find")
    # Where Python is told to write no bytecode, every process would compile the package again.
    compileall.compile_dir(ROOT / "readcrawl", quiet=1)


@pytest.fixture
def workspace(request, tmp_path):
    marker = request.node.get_closest_marker
    workspace = Workspace(tmp_path, forks=not marker("new_interpreters"))
    if HEADLESS_SHELL and not marker("full_chromium"):
        workspace.env.setdefault("READCRAWL_CHROMIUM", HEADLESS_SHELL)
    return workspace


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


@pytest.fixture(scope="session")
def empty_sqlite_library(tmp_path_factory):
    path = tmp_path_factory.mktemp("empty") / "library.sqlite3"
    Database(sqlite_url(path)).close()
    return path


@pytest.fixture(scope="session")
def empty_postgres_library(new_postgres_database):
    url = make_url(new_postgres_database())
    Database(url).close()
    return url.database


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, tmp_path):
    """A copy of one that the migrations made."""
    fixture = request.getfixturevalue
    if request.param == "sqlite":
        url = sqlite_url(shutil.copy(fixture("empty_sqlite_library"), tmp_path))
    else:
        url = make_url(fixture("new_postgres_database")(fixture("empty_postgres_library")))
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
            context = new_profile(browser, base_url=server.origin, **options)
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
