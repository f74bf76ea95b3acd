"""Figures as Markdown, ready for docs/benchmarks.md."""

from statistics import median

from benchmarks.processes import Usage


def print_table(title: str, rows: dict[str, dict[str, str]]) -> None:
    columns = list(next(iter(rows.values())))
    print(f"\n| {title} | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")
    for name, row in rows.items():
        print(f"| {name} | {' | '.join(row.values())} |", flush=True)


def print_speeds(pages: int, rounds: list[dict[str, Usage]]) -> None:
    """Each way's median over the rounds, beside that of the first way."""
    seconds = {run: median(one[run].seconds for one in rounds) for run in rounds[0]}
    cpu = {run: median(one[run].cpu_seconds for one in rounds) for run in rounds[0]}
    first = next(iter(seconds.values()))
    rows = {
        run: {
            "Pages a second": f"{pages / taken:.0f}",
            "Times the first": f"{first / taken:.1f}",
            "CPU ms a page": f"{1000 * cpu[run] / pages:.0f}",
            "Peak MB": f"{max(one[run].peak_megabytes for one in rounds):.0f}",
        }
        for run, taken in seconds.items()
    }
    print_table(f"{pages:,} pages", rows)
