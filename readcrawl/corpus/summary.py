"""What a corpus holds, over all the runs that have worked on it."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

from readcrawl.corpus.copies import copies_found
from readcrawl.corpus.folder import Folder
from readcrawl.corpus.plan import Plan
from readcrawl.corpus.reading import ARTICLES, REPORT, Counts, Read, summed_counts
from readcrawl.model import Outcome

_MOST_NAMED = 8


@dataclass(frozen=True, slots=True)
class Summary:
    folder: Folder
    plan: Plan
    tasks_read: int
    counts: Counts
    copies: int | None
    failures: list[str]

    @classmethod
    def of(cls, folder: Folder, plan: Plan, failures: list[str]) -> Self:
        tasks = Read(folder).finished()
        counts = summed_counts(folder, tasks)
        return cls(folder, plan, len(tasks), counts, copies_found(folder), failures)

    @property
    def has_succeeded(self) -> bool:
        outcomes = self.counts["outcome"]
        return bool(outcomes[Outcome.OK]) and not (
            self.failures or outcomes[Outcome.INTERNAL_ERROR]
        )

    def text(self) -> str:
        outcomes, plan = self.counts["outcome"], self.plan
        files = "1 file" if plan.files == 1 else f"{plan.files:,} files"
        lines = [f"{files}; {self.tasks_read:,} of {plan.tasks:,} tasks are finished"]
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
