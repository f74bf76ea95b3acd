"""Reads the manual's examples, and runs them as a user's shell would."""

import os
import re
import signal
import subprocess
from contextlib import contextmanager

from tests.running import ROOT, wait_until

PAGES = {page.name: page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}


def blocks(page):
    """The language and the text of each example."""
    return re.findall(r"^ *```(\w*)\n(.*?)^ *```", PAGES[page].read_text(), re.M | re.S)


def examples(page, language=None, site=None):
    """`site` stands in for every https host that they name."""
    texts = [text for kind, text in blocks(page) if language in (None, kind)]
    if site:
        texts = [re.sub(r"https://[\w.-]+", site.origin, text) for text in texts]
    return texts


def without_delay(workspace, site):
    """Lifts the pause between requests, without changing an example's command line."""
    rules = workspace.folder / "no-delay.toml"
    rules.write_text(f'["{site.host}"]\ndelay = 0')
    workspace.env["READCRAWL_SITES"] = str(rules)


def run_lines(workspace, script, shell=("sh", "-ec")):
    done = subprocess.run(
        [*shell, script],
        cwd=workspace.folder,
        env=workspace.env,
        capture_output=True,
        text=True,
        timeout=150,
    )
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
    return done.stdout


@contextmanager
def kept_running(workspace, line, greeting):
    """Yields the match once the command has logged `greeting`, and then ends it."""
    log = workspace.folder / "running.log"
    with log.open("w") as file:
        process = subprocess.Popen(
            ["sh", "-c", f"exec {line}"],
            cwd=workspace.folder,
            env=workspace.env,
            stdout=file,
            stderr=file,
            start_new_session=True,
        )
    try:
        found = wait_until(
            lambda: re.search(greeting, log.read_text()) or process.poll() is not None
        )
        assert process.poll() is None, log.read_text()
        yield found
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGTERM)
        process.wait(30)
    assert "Traceback" not in log.read_text(), log.read_text()
