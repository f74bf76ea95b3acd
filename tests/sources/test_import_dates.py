import pytest

from readcrawl.sources.imports.dates import unix_time
from readcrawl.timestamps import to_iso


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("July 2026", "2026-07-01T00:00:00+00:00"),
        ("Jul-2026", "2026-07-01T00:00:00+00:00"),
        ("2026-07", "2026-07-01T00:00:00+00:00"),
        ("2026 07 02 10:15", "2026-07-02T10:15:00+00:00"),
        ("7/2/2026 10 PM", "2026-07-02T22:00:00+00:00"),
        ("Spring 2026", None),
        ("2026-13", None),
        ("1 July", None),
    ],
)
def test_a_month_alone_and_other_typed_dates(written, meant):
    assert to_iso(unix_time(written)) == meant
