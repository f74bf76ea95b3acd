"""`readcrawl node`, `deploy`, `dispatch` and `jobs`."""

import asyncio
import os
import sys
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from readcrawl.cli.crawl import list_options, run_list
from readcrawl.cli.scrapy_options import tell
from readcrawl.home import home
from readcrawl.model import UsageError

if TYPE_CHECKING:
    from readcrawl.crawl.cluster.node import Node

_nodes = partial(
    click.option, "--node", "addresses", metavar="URL", multiple=True, help="A scrapyd daemon."
)


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), required=False)
def node(folder: Path | None) -> None:
    """Run scrapyd in FOLDER. Its scrapyd.conf is written if it is not there."""
    from importlib.resources import files

    if find_spec("scrapyd") is None:
        raise UsageError("this command needs scrapyd; run: readcrawl install scrapyd")
    state = home()
    folder = (folder or state / "node").absolute()
    conf = folder / "scrapyd.conf"
    try:
        # The file will hold a password, and the folder every job's articles.
        folder.mkdir(0o700, parents=True, exist_ok=True)
        if not conf.exists():
            conf.touch(0o600)
            conf.write_bytes(files("readcrawl.crawl.cluster").joinpath(conf.name).read_bytes())
        os.chdir(folder)
    except OSError as error:
        raise UsageError(f"cannot use {folder}: {error.strerror}") from error
    tell(f"Starting scrapyd with {conf}")
    # A relative path would now lead elsewhere.
    os.environ["READCRAWL_HOME"] = str(state)
    os.execv(sys.executable, [sys.executable, "-m", "scrapyd"])


@click.command()
@_nodes(default=["http://127.0.0.1:6800"], show_default=True)
def deploy(addresses: tuple[str, ...]) -> None:
    """Make the project known to scrapyd nodes. Exits with 1 if one did not take it."""
    from readcrawl.crawl.cluster.egg import build_egg
    from readcrawl.crawl.cluster.node import Node, NodeError

    nodes, egg, has_failed = list(map(Node, addresses)), build_egg(), False
    for one in nodes:
        try:
            asyncio.run(one.deploy(egg))
        except (NodeError, UsageError) as error:
            has_failed = True
            tell(f"Error: {error}")
        else:
            tell(f"Deployed to {one.name}")
    sys.exit(has_failed)


@click.command()
@_nodes(required=True)
@list_options
def dispatch(addresses: tuple[str, ...], **options: Any) -> None:
    """Crawl each INPUT on scrapyd nodes. One export and one report are gathered here."""
    from readcrawl.crawl.cluster.dispatch_spider import DispatchSpider

    if options["cache_dir"] or options["reset_cache"]:
        raise UsageError("each node has its own cache; use `readcrawl cache` there")
    run_list(DispatchSpider, options, nodes=_ready(addresses), pairs=options["pairs"])


@click.command()
@_nodes(required=True)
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
