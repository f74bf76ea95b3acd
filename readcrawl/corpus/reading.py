"""The first stage: from a task's files to its articles, its report and its counts."""

from collections import Counter, defaultdict
from contextlib import closing

import pyarrow as pa

from readcrawl.corpus.folder import STATE, Folder, numbered
from readcrawl.corpus.plan import Plan, files_of
from readcrawl.corpus.stage import Stage
from readcrawl.formats import parquet
from readcrawl.model import FIELDS, Article
from readcrawl.saved.results import Row, rows_of

ARTICLES, REPORT = "articles", "report"
REPORT_COLUMNS = pa.schema(
    (name, pa.int64() if name in ("line", "warcOffset") else pa.string())
    for name in ("line", "input", "outcome", "url", "detail", "file", "warcOffset", "warcId")
)
_COUNTS = f"{STATE}/counts"

Counts = defaultdict[str, Counter[str]]


class Read(Stage):
    name, activity = "read", "Reading"

    def work(self, plan: Plan, task: int) -> None:
        files, fields = list(files_of(self.folder, task)), plan.options.fields
        counts: Counts = defaultdict(Counter)
        with (
            self.folder.writing(numbered(REPORT, task, ".parquet")) as report_file,
            self.folder.writing(numbered(ARTICLES, task, ".parquet")) as articles_file,
            parquet.Writer(report_file, REPORT_COLUMNS) as report,
            parquet.Writer(articles_file, parquet.schema(fields)) as articles,
            closing(rows_of((one.saved() for one in files), plan.options, self.workers)) as rows,
        ):
            for row in rows:
                report.add(row.for_report())
                if row.article:
                    articles.add(_columns(row.article, fields))
                _count(counts, row, fields)
                self.note(task, share=row.files_read / len(files))
        self.folder.write_json(numbered(_COUNTS, task, ".json"), counts)

    def reopen_incomplete(self) -> None:
        """A task whose files have been deleted or cut short is read again."""
        kept = self.folder.whole_tables_in(ARTICLES) & self.folder.whole_tables_in(REPORT)
        for task in self.finished():
            if task not in kept or not summed_counts(self.folder, {task}):
                self.reopen(task)


def summed_counts(folder: Folder, tasks: set[int]) -> Counts:
    total: Counts = defaultdict(Counter)
    for counts in folder.read_json(numbered(_COUNTS, task, ".json") for task in tasks):
        for name, values in counts.items():
            total[name].update(values)
    return total


def _columns(article: Article, fields: tuple[str, ...]) -> dict[str, object]:
    return parquet.typed({name: getattr(article, FIELDS[name]) for name in fields})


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
