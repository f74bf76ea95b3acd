"""The first stage: from a task's files to its articles, its report and its counts."""

from collections import Counter, defaultdict
from contextlib import closing
from dataclasses import replace

import pyarrow as pa

from readcrawl.corpus.folder import STATE, numbered
from readcrawl.corpus.plan import SIGNED, Plan, files_of
from readcrawl.corpus.stage import Stage
from readcrawl.formats import parquet
from readcrawl.model import FIELDS
from readcrawl.saved.results import Row, rows_of
from readcrawl.urls import mask_password

ARTICLES, REPORT = "articles", "report"
_REPORT_COLUMNS = pa.schema(
    (name, pa.int64() if name in ("line", "warcOffset") else pa.string())
    for name in ("line", "input", "outcome", "url", "detail", "file", "warcOffset", "warcId")
)
COUNTS = f"{STATE}/counts"

Counts = defaultdict[str, Counter[str]]


class Read(Stage):
    name, activity = "read", "Reading"

    def work(self, plan: Plan, task: int) -> None:
        folder, fields = self.folder, plan.options.fields
        signed = folder.read_json(SIGNED) or {}
        files = [
            replace(one, address=signed.get(one.address, one.address))
            for one in files_of(folder, task)
        ]
        counts: Counts = defaultdict(Counter)
        with (
            folder.table(numbered(REPORT, task), _REPORT_COLUMNS) as report,
            folder.table(numbered(ARTICLES, task), parquet.schema(fields)) as articles,
            closing(rows_of(files, plan.options, self.workers)) as rows,
        ):
            for row in rows:
                report.add(_for_report(row))
                if row.article:
                    values = {name: getattr(row.article, FIELDS[name]) for name in fields}
                    articles.add(parquet.typed(values))
                _count(counts, row, fields)
                self.note(task, share=row.files_read / len(files))
        folder.write_json(numbered(COUNTS, task, ".json"), counts)


def _for_report(row: Row) -> dict[str, object]:
    return {
        "line": row.record.number,
        "input": row.input,
        "outcome": row.outcome.value,
        "url": row.record.url and mask_password(row.record.url),
        "detail": row.detail,
        "file": row.file,
        "warcOffset": row.record.offset,
        "warcId": row.record.id,
    }


def _count(counts: Counts, row: Row, fields: tuple[str, ...]) -> None:
    counts["outcome"][row.outcome] += 1
    if not row.file and not row.article:
        counts["fileOutcome"][row.outcome] += 1
    if article := row.article:
        counts["pageType"][article.page_type or "other"] += 1
        if article.partial:
            counts["partial"][article.partial] += 1
        if article.text_lang or "textLang" in fields:
            counts["textLang"][article.text_lang or "uncertain"] += 1
