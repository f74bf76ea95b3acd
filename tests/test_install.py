"""The built wheel works from any folder, with nothing of the checkout in reach."""

import shutil
import subprocess
import sys
import tomllib
import zipfile

from tests.running import ROOT
from tests.site import article


def test_the_wheel_crawls_outside_the_checkout(workspace, site):
    source, installed = workspace.folder / "source", workspace.folder / "installed"
    shutil.copytree(ROOT / "readcrawl", source / "readcrawl")
    for name in ("pyproject.toml", "setup.py", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", str(source)]
    subprocess.run(build, check=True, capture_output=True)
    (wheel,) = (source / "dist").glob("*-py3-none-any.whl")
    zipfile.ZipFile(wheel).extractall(installed)
    workspace.env["PYTHONPATH"] = str(installed)
    assert workspace.crawl([site.add("/page", article())]).outcomes == ["ok"]
    assert workspace.run("scrapy", "check").returncode == 0
    where = [sys.executable, "-c", "import readcrawl; print(readcrawl.__file__)"]
    found = subprocess.check_output(where, cwd=workspace.folder, env=workspace.env, text=True)
    assert found.startswith(str(installed))


def test_the_scrapyd_extra_brings_what_builds_the_egg():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    extra = project["project"]["optional-dependencies"]["scrapyd"]
    assert set(project["build-system"]["requires"]) <= set(extra)
