"""`readcrawl dispatch` and `readcrawl jobs`."""

import asyncio
import sys
from typing import TYPE_CHECKING, Any

import click

from readcrawl.cli.lists import list_options, run_list
from readcrawl.cli.scrapy_options import tell
from readcrawl.model import UsageError

if TYPE_CHECKING:
    from readcrawl.crawl.cluster.node import Node

_nodes = click.option(
    "--node", "addresses", metavar="URL", multiple=True, required=True, help="A scrapyd daemon."
)


@click.command()
@_nodes
@list_options
def dispatch(addresses: tuple[str, ...], **options: Any) -> None:
    """Crawl each INPUT on scrapyd nodes, and gather one export and one report here."""
    from readcrawl.crawl.cluster.dispatch_spider import DispatchSpider

    if options["cache_dir"] or options["reset_cache"]:
        raise UsageError("each node has its own cache; use `readcrawl cache` there")
    run_list(DispatchSpider, options, nodes=_ready(addresses), pairs=options["pairs"])


@click.command()
@_nodes
def jobs(addresses: tuple[str, ...]) -> None:
    """List the nodes' jobs, and whether each really finished. Exits with 1 if one failed."""
    from readcrawl.crawl.cluster.node import NodeError

    try:
        states = [state for node in _ready(addresses) for state in asyncio.run(_list_jobs(node))]
    except NodeError as error:
        raise UsageError(str(error)) from error
    sys.exit("failed" in states)


def _ready(addresses: tuple[str, ...]) -> list["Node"]:
    from readcrawl.crawl.cluster.node import Node, reachable

    distinct = {node.name: node for node in map(Node, addresses)}
    # Not asyncio.run, which leaves the thread without a loop for Scrapy to take.
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        nodes, problems = runner.run(reachable(list(distinct.values())))
    for problem in problems:
        tell(f"Going on without a node: {problem}")
    return nodes


async def _list_jobs(node: "Node") -> list[str]:
    from readcrawl.crawl.cluster.node import PROJECT

    listed, states = await node.call("listjobs.json", project=PROJECT), []
    for stage in ("finished", "running", "pending"):
        for job in listed[stage]:
            status = await node.job_status(job["spider"], job["id"])
            has_failed = stage == "finished" and status["state"] != "finished"
            states.append("failed" if has_failed else stage)
            counts = ", ".join(f"{count} {name}" for name, count in status["outcomes"].items())
            detail = (status["error"] or "it was killed") if has_failed else counts
            click.echo("\t".join((node.name, job["id"], job["spider"], states[-1], detail)))
    return states
