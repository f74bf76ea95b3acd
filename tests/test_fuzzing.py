from io import BufferedReader, BytesIO

import pytest

from readcrawl.model import UsageError
from readcrawl.sites.sites_file import read_sites
from readcrawl.sources.local.reading import Reading
from readcrawl.sources.local.record import SavedFile
from tests.archives import capture
from tests.fuzzing import TARGETS, trial


@pytest.mark.parametrize("name", TARGETS)
def test_damaged_input_is_read_or_refused_with_a_message(name):
    for seed in range(200):
        trial(name, seed)


def test_a_number_of_thousands_of_digits_is_refused_by_its_file():
    with pytest.raises(UsageError, match=r"sites\.toml has a number that is too long"):
        read_sites('["a.example"]\ndelay = ' + "9" * 5000, "sites.toml")
    archive = capture("/a", b"<p>A").replace(b"Content-Length: ", b"Content-Length: " + b"9" * 30)
    *_, last = Reading(SavedFile("a.warc", BufferedReader(BytesIO(archive))), 1000).records()
    assert last.body.detail == "the archive is damaged at record 1"
