"""What a corpus holds, over all the runs that have worked on it."""

from collections import Counter, defaultdict

from readcrawl.corpus.folder import Folder, numbered
from readcrawl.corpus.plan import Plan
from readcrawl.corpus.reading import ARTICLES, COUNTS, REPORT, Counts
from readcrawl.model import Outcome

_MOST_NAMED = 8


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


def _most_common(counts: Counter[str]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.most_common(_MOST_NAMED))
