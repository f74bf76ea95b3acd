import pytest
from hypothesis import settings

from tests.running import Workspace
from tests.site import Site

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
