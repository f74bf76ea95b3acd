"""What a corpus holds after all its runs: for the terminal, and as a Hugging Face data set card."""

import json
from collections import Counter, defaultdict
from dataclasses import asdict

from readcrawl.corpus.folder import Folder, numbered
from readcrawl.corpus.plan import Plan
from readcrawl.corpus.reading import ARTICLES, COUNTS, REPORT, Counts
from readcrawl.model import Outcome
from readcrawl.saved.options import Options

_MOST_NAMED = 8
_MOST_INPUTS = 20
_TABLES = {
    "outcome": "Outcome",
    "textLang": "Language",
    "pageType": "Page type",
    "partial": "Partial",
}
_END = "<!-- readcrawl rewrites what is above this line, and keeps what is below it. -->\n"


class Summary:
    def __init__(self, folder: Folder, plan: Plan) -> None:
        self.folder, self.plan = folder, plan
        self.tasks_read: set[int] = set()
        self.counts: Counts = defaultdict(Counter)
        self.copies: int | None = None
        self.failures: list[str] = []

    def add(self, tasks: set[int]) -> None:
        """Passes over a task that is counted already, or whose counts are lost."""
        for task in sorted(tasks - self.tasks_read):
            if counts := self.folder.read_json(numbered(COUNTS, task, ".json")):
                self.tasks_read.add(task)
                for name, values in counts.items():
                    self.counts[name].update(values)

    @property
    def has_succeeded(self) -> bool:
        outcomes = self.counts["outcome"]
        return bool(outcomes[Outcome.OK]) and not (
            self.failures or outcomes[Outcome.INTERNAL_ERROR]
        )

    def text(self) -> str:
        outcomes, plan = self.counts["outcome"], self.plan
        files = "1 file" if plan.files == 1 else f"{plan.files:,} files"
        lines = [f"{files}; {len(self.tasks_read):,} of {plan.tasks:,} tasks are finished"]
        lines += (f"{outcomes[one]:>13,} {one}" for one in Outcome if outcomes[one])
        damaged = self.counts["fileOutcome"][Outcome.UNREADABLE]
        said = {
            "Damaged:": damaged and f"{damaged:,} of the files, which the report names",
            "Partial:": _most_common(self.counts["partial"]),
            "Types:": _most_common(self.counts["pageType"]),
            "Language:": _most_common(self.counts["textLang"]),
            "Copies:": self.copies is not None and f"{self.copies:,} marked in duplicateOf",
            "Articles:": self.folder.path(ARTICLES),
            "Report:": self.folder.path(REPORT),
        }
        lines += (f"{label:<10}{text}" for label, text in said.items() if text)
        lines += (f"Error: {one}" for one in self.failures[:_MOST_NAMED])
        if self.failures:
            tasks = "1 task" if len(self.failures) == 1 else f"{len(self.failures):,} tasks"
            lines.append(f"{tasks} did not finish. Run the same command again to go on")
        return "\n".join(lines)

    def write_card(self) -> None:
        folder, own_text = self.folder, b""
        if "README.md" in folder.names_in(""):
            with folder.open("README.md") as file:
                own_text = file.read().rpartition(_END.encode())[2]
        with folder.writing("README.md") as file:
            file.write("\n\n".join([self._front_matter(), *self._sections(), _END]).encode())
            file.write(own_text)

    def _front_matter(self) -> str:
        """Written as JSON, which is valid YAML."""
        languages = [tag for tag, _ in self.counts["textLang"].most_common() if tag != "uncertain"]
        configs = [
            {"config_name": name, "data_files": f"{folder}/*.parquet"}
            for name, folder in (("default", ARTICLES), ("report", REPORT))
        ]
        values = {"configs": configs, "language": languages, "tags": ["readcrawl"]}
        return "\n".join(["---", *(f"{k}: {json.dumps(v)}" for k, v in values.items() if v), "---"])

    def _sections(self) -> list[str]:
        plan, defaults = self.plan, asdict(Options())
        state = (
            f"It has {self.counts['outcome']['ok']:,} articles from {plan.files:,} files."
            if len(self.tasks_read) == plan.tasks
            else f"**It is not finished.** These counts are of {len(self.tasks_read):,} of its"
            f" {plan.tasks:,} tasks."
        )
        copies = (
            "Near copies are not marked."
            if self.copies is None
            else f"{self.copies:,} near copies name their original in `duplicateOf`."
        )
        options = {name: one for name, one in asdict(plan.options).items() if one != defaults[name]}
        inputs = plan.inputs[:_MOST_INPUTS] + ["…"] * (len(plan.inputs) > _MOST_INPUTS)
        base = {"base": plan.base} if plan.base else {}
        made_from = {"inputs": inputs, **base, "options": options}
        # In an indented JSON text, no file's name can become markup.
        lines = json.dumps(made_from, indent=2, ensure_ascii=False).split("\n")
        counted = [key for key in _TABLES if self.counts[key]]
        return [
            "# Articles from web archives",
            f"readcrawl {plan.version} made this corpus. {state} {copies}",
            "The configuration `report` has a row for each capture and each file, with its outcome."
            " The texts belong to their authors.",
            "## Inputs and options",
            "\n".join(f"    {line}" for line in lines),
            "## Counts",
            *(_table(_TABLES[key], self.counts[key]) for key in counted),
        ]


def _most_common(counts: Counter[str]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.most_common(_MOST_NAMED))


def _table(title: str, counts: Counter[str]) -> str:
    rows = (f"| {name} | {count:,} |" for name, count in counts.most_common())
    return "\n".join([f"| {title} | Rows |", "|---|--:|", *rows])
