"""Three stages that mark near copies: sketch each article, match the sketches, write the marks.

Only matching sees the whole corpus, and DuckDB does that on disk. An article's id is its task above
its row.
"""

from collections.abc import Iterator
from contextlib import chdir, closing
from itertools import groupby
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from readcrawl.corpus.folder import STATE, Folder, numbered
from readcrawl.corpus.plan import Plan
from readcrawl.corpus.reading import ARTICLES, Read
from readcrawl.corpus.stage import Stage
from readcrawl.near_copies import MOST_FOR_A_KEY, is_copy, sketch_of

NEEDED_FIELDS = ("url", "textContent")

_SKETCHES, _MARKS, _TOTAL = f"{STATE}/sketches", f"{STATE}/marks", f"{STATE}/marks/total.json"
_SKETCH_COLUMNS = pa.schema(
    {"id": pa.int64(), "name": pa.string(), "sketch": pa.binary(), "keys": pa.list_(pa.uint64())}
)
_MARK_COLUMNS = pa.schema({"row": pa.int64(), "original": pa.string()})
_ROW_BITS = 32
_BATCH = 10_000
# DuckDB would otherwise take most of the machine's memory, and download extensions.
_DUCKDB: dict[str, Any] = {
    "memory_limit": "600MB",
    "threads": 1,
    "autoinstall_known_extensions": False,
}
_STEPS = (
    "CREATE TABLE keys AS SELECT unnest(keys) AS key, id FROM sketches",
    """CREATE TABLE shared AS SELECT key, id FROM keys
       SEMI JOIN (SELECT key FROM keys GROUP BY key HAVING count(*) > 1) USING (key)""",
    "DROP TABLE keys",
    f"""CREATE TABLE holders AS SELECT key, id AS earlier FROM shared
        QUALIFY row_number() OVER (PARTITION BY key ORDER BY id) <= {MOST_FOR_A_KEY}""",
    """CREATE TABLE pairs AS SELECT DISTINCT id, earlier FROM shared JOIN holders USING (key)
       WHERE earlier < id""",
    """CREATE TABLE halves AS SELECT pairs.id, earlier, sketch AS other, name
       FROM pairs JOIN sketches ON sketches.id = earlier""",
    """CREATE TABLE candidates AS SELECT id, earlier, sketch, other, halves.name
       FROM halves JOIN sketches USING (id)""",
)


class Sketch(Stage):
    name, activity = "sketch", "Sketching for near copies"

    def work(self, plan: Plan, task: int) -> None:
        wanted = [
            one for one in ("inputUrl", "title", *NEEDED_FIELDS) if one in plan.options.fields
        ]
        with self.folder.table(numbered(_SKETCHES, task), _SKETCH_COLUMNS) as sketches:
            groups = self.folder.row_groups(numbered(ARTICLES, task), wanted)
            for number, row in enumerate(row for group in groups for row in group.to_pylist()):
                name, url = row.get("inputUrl") or row["url"], row["url"] or ""
                if found := name and sketch_of(row["textContent"], row.get("title") or "", url):
                    place = task << _ROW_BITS | number
                    sketches.add({"id": place, "name": name, "sketch": found[0], "keys": found[1]})


class Match(Stage):
    name, activity = "match", "Finding near copies"

    def work(self, plan: Plan, task: int) -> None:
        import duckdb

        self.folder.remove(_MARKS)
        total = 0
        with (
            self.folder.scratch() as scratch,
            # DuckDB reads a `?` in a path as its own syntax.
            chdir(scratch),
            closing(duckdb.connect("sketches.duckdb", config=_DUCKDB)) as database,
        ):
            sizes = self._load(database, plan)
            for step in _STEPS:
                database.execute(step)
            copies = _copies(database, sizes, scratch)
            for owner, marks in groupby(copies, lambda copy: copy[0]):
                with self.folder.table(numbered(_MARKS, owner), _MARK_COLUMNS) as writer:
                    for _, row, original in marks:
                        writer.add({"row": row, "original": original})
                        total += 1
        self.folder.write_json(_TOTAL, total)

    def _load(self, database: Any, plan: Plan) -> list[int]:
        """Returns a bound on the rows of each task."""
        sizes = [0] * plan.tasks
        database.from_arrow(_SKETCH_COLUMNS.empty_table()).create("sketches")
        for task in sorted(Read(self.folder).finished()):
            for group in self.folder.row_groups(numbered(_SKETCHES, task)):
                database.from_arrow(group).insert_into("sketches")
                sizes[task] = group["id"][-1].as_py() - (task << _ROW_BITS) + 1
        return sizes


class Mark(Stage):
    name, activity = "mark", "Marking near copies"

    def work(self, plan: Plan, task: int) -> None:
        name, marks = numbered(ARTICLES, task), numbered(_MARKS, task)
        originals: dict[int, str] = {}
        if self.folder.system.exists(self.folder.path(marks)):
            for group in self.folder.row_groups(marks):
                originals |= zip(*group.to_pydict().values(), strict=True)
        with self.folder.open(name) as source:
            articles = pq.ParquetFile(source, pre_buffer=False)
            schema = articles.schema_arrow
            if "duplicateOf" not in schema.names:
                schema = schema.append(pa.field("duplicateOf", pa.string()))
            elif not originals and not _has_marks(articles):
                return
            with (
                self.folder.writing(name) as file,
                pq.ParquetWriter(file, schema, compression="zstd") as writer,
            ):
                start = 0
                for number in range(articles.num_row_groups):
                    group = articles.read_row_group(number, use_threads=False)
                    columns = dict(zip(group.column_names, group.columns, strict=True))
                    rows = range(start, start := start + len(group))
                    columns["duplicateOf"] = [originals.get(row) for row in rows]
                    writer.write_table(pa.table(columns, schema))


def forget_matches(folder: Folder, unread: set[int]) -> None:
    """An article that is yet to be read may be the original of any other."""
    for stage in (Mark(folder), Match(folder)):
        folder.remove(f"{stage.state}/completions")
    sketching = Sketch(folder)
    for task in sketching.finished() & unread:
        sketching.reopen(task)


def copies_found(folder: Folder, tasks_read: set[int]) -> int | None:
    """The number of copies, or None unless every article has been marked."""
    is_marked = Match(folder).finished() and Mark(folder).finished() >= tasks_read
    return folder.read_json(_TOTAL) if is_marked else None


def _has_marks(articles: Any) -> bool:
    marks = articles.read(["duplicateOf"], use_threads=False)["duplicateOf"]
    return bool(marks.null_count < len(marks))


def _copies(database: Any, sizes: list[int], scratch: str) -> Iterator[tuple[int, int, str]]:
    """Each copy's task and row, in order, with its original. A copy is never an original."""
    starts = np.cumsum([0, *sizes]).tolist()
    # One flag for each article, in a file, so that the system may page it out.
    is_marked = np.memmap(f"{scratch}/marked", np.bool_, "w+", shape=starts[-1] + 1)
    database.execute("SELECT * FROM candidates ORDER BY id, earlier")
    while candidates := database.fetchmany(_BATCH):
        for later, earlier, sketch, other, name in candidates:
            places = [divmod(one, 1 << _ROW_BITS) for one in (later, earlier)]
            own, others = (starts[task] + row for task, row in places)
            if not (is_marked[own] or is_marked[others]) and is_copy(sketch, other):
                is_marked[own] = True
                yield *places[0], name
