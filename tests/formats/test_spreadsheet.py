import csv
import io

from hypothesis import example, given
from hypothesis import strategies as st

from readcrawl.formats import spreadsheet
from readcrawl.sources.imports.formula_guard import unguard


@given(st.lists(st.text(";\t\r\n, \"'=+-@＝a", max_size=8), min_size=2, max_size=3))
@example(["Ferry;=1+1;x", "a\n=1"])
def test_no_cell_is_a_formula_however_the_file_is_split(texts):
    cells = [spreadsheet.cell("title", text, None) for text in texts]
    assert list(map(unguard, cells)) == texts
    written = spreadsheet.line(cells).decode() * 2
    for separator in ",;\t":
        for row in csv.reader(io.StringIO(written, newline=""), delimiter=separator):
            assert not any(cell.lstrip().startswith(tuple("=+-@＝")) for cell in row)
