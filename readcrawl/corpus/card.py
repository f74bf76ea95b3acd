"""The folder's README.md, as a data set card that Hugging Face reads."""

import json
from collections import Counter
from dataclasses import asdict

from readcrawl.corpus.reading import ARTICLES, REPORT
from readcrawl.corpus.summary import Summary
from readcrawl.saved.options import Options

_MOST_INPUTS = 20
_TABLES = {
    "outcome": "Outcome",
    "textLang": "Language",
    "pageType": "Page type",
    "partial": "Partial",
}
_END = "<!-- readcrawl rewrites what is above this line, and keeps what is below it. -->\n"


def write_card(summary: Summary) -> None:
    folder, own_text = summary.folder, b""
    if "README.md" in folder.names_in(""):
        with folder.open("README.md") as file:
            own_text = file.read().rpartition(_END.encode())[2]
    with folder.writing("README.md") as file:
        file.write("\n\n".join([_front_matter(summary), *_sections(summary), _END]).encode())
        file.write(own_text)


def _front_matter(summary: Summary) -> str:
    """Written as JSON, which is valid YAML."""
    languages = [tag for tag, _ in summary.counts["textLang"].most_common() if tag != "uncertain"]
    configs = [
        {"config_name": name, "data_files": f"{folder}/*.parquet"}
        for name, folder in (("default", ARTICLES), ("report", REPORT))
    ]
    values = {"configs": configs, "language": languages, "tags": ["readcrawl"]}
    return "\n".join(["---", *(f"{k}: {json.dumps(v)}" for k, v in values.items() if v), "---"])


def _sections(summary: Summary) -> list[str]:
    plan, defaults = summary.plan, asdict(Options())
    state = (
        f"It has {summary.counts['outcome']['ok']:,} articles from {plan.files:,} files."
        if len(summary.tasks_read) == plan.tasks
        else f"**It is not finished.** These counts are of {len(summary.tasks_read):,} of its"
        f" {plan.tasks:,} tasks."
    )
    copies = (
        "Near copies are not marked."
        if summary.copies is None
        else f"{summary.copies:,} near copies name their original in `duplicateOf`."
    )
    options = {name: one for name, one in asdict(plan.options).items() if one != defaults[name]}
    inputs = plan.inputs[:_MOST_INPUTS] + ["…"] * (len(plan.inputs) > _MOST_INPUTS)
    # In an indented JSON text, no file's name can become markup.
    made_from = {"inputs": inputs, **({"base": plan.base} if plan.base else {}), "options": options}
    lines = json.dumps(made_from, indent=2, ensure_ascii=False).split("\n")
    return [
        "# Articles from web archives",
        f"readcrawl {plan.version} made this corpus. {state} {copies}",
        "The configuration `report` has a row for each capture and each file, with its outcome."
        " The texts belong to their authors.",
        "## Inputs and options",
        "\n".join(f"    {line}" for line in lines),
        "## Counts",
        *(
            _table(title, summary.counts[key])
            for key, title in _TABLES.items()
            if summary.counts[key]
        ),
    ]


def _table(title: str, counts: Counter[str]) -> str:
    rows = (f"| {name} | {count:,} |" for name, count in counts.most_common())
    return "\n".join([f"| {title} | Rows |", "|---|--:|", *rows])
