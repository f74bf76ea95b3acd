import json
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from readcrawl.model import UsageError
from readcrawl.schedule.config import read_jobs
from readcrawl.schedule.state import Record
from tests.feeds import rss
from tests.running import json_lines, wait_until
from tests.site import Reply, article


def write_job(workspace, cron="0 7 * * *", **keys):
    lines = ["[jobs.news]", f'cron = "{cron}"', "settings = {DOWNLOAD_DELAY = 0, RETRY_TIMES = 0}"]
    lines += (
        f"{key} = {value if key == 'arguments' else json.dumps(value)}"
        for key, value in keys.items()
    )
    (workspace.folder / "jobs.toml").write_text("\n".join(lines))
    return workspace.folder / "jobs.toml"


def schedule(workspace, *arguments):
    return workspace.readcrawl("schedule", "jobs.toml", *arguments)


@contextmanager
def scheduler(workspace, *arguments):
    command = [sys.executable, "-m", "readcrawl", "schedule", "jobs.toml", *arguments]
    with subprocess.Popen(command, cwd=workspace.folder, env=workspace.env) as process:
        try:
            yield process
        finally:
            process.terminate()


def test_times_and_placeholders_follow_the_jobs_zone(workspace):
    (job,) = read_jobs(
        write_job(workspace, "30 0 * * *", timezone="Europe/Berlin", sources="a", exports="b")
    )
    winter = job.next_after(datetime(2026, 3, 28, 12, tzinfo=UTC).timestamp())
    summer = job.next_after(winter)
    assert (datetime.fromtimestamp(winter, UTC).hour, summer - winter) == (23, 23 * 3600)
    assert job.filled("%(job)s/%(date)s-%(batch_id)s", winter) == "news/2026-03-29-%(batch_id)s"


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"cron": "daily"}, "cron must be"),
        ({"cron": "0 0 31 2 *"}, "cron must be"),
        ({"timezone": "Berlin"}, "timezone must be"),
        ({"export": "a"}, "unknown key 'export'"),
        ({"sources": []}, "needs sources"),
        ({"exports": [1]}, "list of strings"),
        ({"exports": "s3://b/%(date)s.json", "arguments": '{only_new = "n"}'}, "cannot be added"),
        ({"exports": "a.parquet", "arguments": '{only_new = "n"}'}, "cannot be added"),
    ],
)
def test_a_mistake_names_the_job_and_the_cause(workspace, keys, cause):
    with pytest.raises(UsageError, match=f"job news: .*{cause}"):
        read_jobs(write_job(workspace, **{"sources": "a", "exports": "b", **keys}))


def test_two_runs_of_one_day_add_to_its_export(workspace, site):
    (workspace.folder / "more.txt").write_text(site.add("/a", article()))
    feed = site.add("/feed", rss(site.add("/b", article())))
    exports = ["out/%(date)s.json", "out/feed.atom"]
    write_job(workspace, sources=["more.txt", feed], exports=exports, arguments='{only_new = "n"}')
    assert "2 ok" in schedule(workspace, "--once").stderr
    site.add("/feed", rss("/b", site.add("/c", article())))
    assert schedule(workspace, "--once").returncode == 0
    urls = [
        one["url"]
        for path in (workspace.folder / "out").glob("*.json")
        for one in json.loads(path.read_text())
    ]
    assert sorted(url[-1] for url in urls) == ["a", "b", "c"]
    assert (workspace.folder / "out/feed.atom").read_text().count("<entry") == 3


def test_jobs_that_share_an_export_take_turns(workspace, site):
    url = site.add("/a", Reply(article(), delay=1))
    path = write_job(workspace, sources=url, exports="out.jsonl", arguments='{only_new = "news"}')
    path.write_text(f"{path.read_text()}\n{path.read_text().replace('news', 'more')}")
    assert schedule(workspace, "--once").returncode == 0
    assert len(json_lines(workspace.folder / "out.jsonl")) == 2


def test_a_failure_is_visible_and_leaves_the_last_export(workspace, site):
    write_job(workspace, sources=site.add("/a", article()), exports="out.jsonl")
    assert "never run" in schedule(workspace, "--status").stdout
    assert schedule(workspace, "--once").returncode == 0
    site.add("/a", Reply(status=404))
    done, status = schedule(workspace, "--once"), schedule(workspace, "--status")
    assert (done.returncode, status.returncode) == (1, 1)
    assert "news: FAILED: 1 http_error" in done.stderr
    assert status.stdout.startswith("news: failed at")
    assert len(json_lines(workspace.folder / "out.jsonl")) == 1


def test_missed_runs_are_caught_up_once(workspace, site, monkeypatch):
    monkeypatch.setenv("READCRAWL_HOME", str(workspace.home))
    record = Record(
        write_job(workspace, "0 0 1 1 *", sources=site.add("/a", article()), exports="out.csv"),
        "news",
    )
    schedule(workspace, "--once", "--due")
    assert not site.log
    record.write(replace(record.read(), covered_until=time.time() - 3 * 366 * 86400))
    for _ in range(2):
        assert schedule(workspace, "--once", "--due").returncode == 0
    assert len(site.asked("/a")) == 1


def test_a_job_runs_by_its_clock_and_never_overlaps_itself(workspace, site):
    release = threading.Event()
    url = site.add("/a", lambda asked: release.wait(30) and article())
    write_job(workspace, "* * * * * *", sources=url, exports="out.jsonl")
    with scheduler(workspace) as first:
        wait_until(lambda: site.asked("/a"))
        # Not even when its scheduler is killed and its crawl goes on.
        first.kill()
        assert "still running" in schedule(workspace, "--once").stderr
    assert not (workspace.folder / "out.jsonl").exists()
    with scheduler(workspace):
        release.set()
        wait_until(lambda: len(site.asked("/a")) >= 3)
    assert max(asked.in_flight for asked in site.log) == 1
    assert len(json_lines(workspace.folder / "out.jsonl")) == 1


def test_a_job_says_that_its_site_was_down_though_a_stored_copy_stood_in(workspace, site):
    url = site.add("/story", article())
    write_job(workspace, sources=[url], exports=["out.jsonl"], arguments='{only_new = "news"}')
    assert "could not be reached" not in schedule(workspace, "--once").stderr
    site.add("/story", Reply(status=503))
    schedule(workspace, "--once")
    said = "1 unchanged; 1 could not be reached, and came from the cache"
    assert said in schedule(workspace, "--status").stdout
