"""Sites that real generators make. Each builder returns its folder and its posts' titles."""

import mimetypes
import subprocess
import sys
from datetime import date, timedelta

from tests.site import Reply, redirect
from tests.stories import story, text

TOPICS = ("tides", "mills", "ferries", "bridges")


def post(number):
    """Its title, short or long, its date and its text."""
    words = story(f"title {number}", 1)[0].split()
    title = " ".join(words[: 1 + number % 5]).rstrip(".")
    return (
        title,
        date(2023, 1, 5) + timedelta(days=19 * number),
        text(story(number, 3 + number % 6)),
    )


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)


def run(folder, module, *arguments):
    command = [sys.executable, "-m", module, *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=150)
    assert done.returncode == 0, done.stderr


def serve(site, folder, prefix=""):
    """As a static server does."""
    for path in filter(lambda one: one.is_file(), folder.rglob("*")):
        name = f"{prefix}/{path.relative_to(folder).as_posix()}"
        kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
        site.pages[name] = Reply(path.read_bytes(), headers={"Content-Type": kind})
        if path.name == "index.html":
            parent = name.removesuffix("index.html")
            site.pages[parent] = site.pages[name]
            site.pages[parent.rstrip("/")] = redirect(parent, 301)


def pelican(folder, origin, count, *settings):
    """A blog with a pager, tags, categories, authors, months and a feed of the newest five."""
    files = {"content/pages/about.md": f"Title: About\n\n{text(story('about', 4))}"}
    for number in range(count):
        title, day, body = post(number)
        files[f"content/{number}.md"] = (
            f"Title: {title}\nDate: {day}\nCategory: {TOPICS[number % 2]}\n"
            f"Author: {('Ada Marsh', 'Ben Weir')[number % 3 == 0]}\n"
            f"Tags: {TOPICS[number % 4]}{', rare' * (number == 7)}\n\n{body}"
        )
    files["pelicanconf.py"] = "\n".join(
        [
            f"SITEURL = FEED_DOMAIN = {origin!r}\nSITENAME = 'River notes'\nTIMEZONE = 'UTC'",
            "DEFAULT_PAGINATION = FEED_MAX_ITEMS = 5",
            *settings,
        ]
    )
    write(folder, files)
    run(folder, "pelican", "content", "-q", "-s", "pelicanconf.py", "-o", "site")
    return folder / "site", [post(number)[0] for number in range(count)]


def mkdocs(folder, origin, count, theme="mkdocs"):
    """A manual with every page in its menu. Its front page is one of them."""
    files = {"mkdocs.yml": f"site_name: River manual\nsite_url: {origin}/\ntheme: {theme}"}
    for number in range(count):
        title, _, body = post(number)
        name = f"{TOPICS[number % 4]}/page-{number}" if number else "index"
        files[f"docs/{name}.md"] = (
            f"# {title}\n\n{body}\n\n## Example\n\n    ferry --cross {number}"
        )
    write(folder, files)
    run(folder, "mkdocs", "build", "-q")
    return folder / "site", [post(number)[0] for number in range(count)]


def sphinx(folder, origin, count, theme="alabaster"):
    """A manual with tables of contents, a general index, a search page and its sources."""

    def contents(title, pattern):
        return f"{title}\n{'=' * len(title)}\n\n.. toctree::\n   :glob:\n\n   {pattern}\n"

    files = {
        "conf.py": f"project = 'River manual'\nhtml_theme = {theme!r}",
        "index.rst": contents("River manual", "*/index"),
        **{f"{topic}/index.rst": contents(topic.title(), "*") for topic in TOPICS},
    }
    for number in range(count):
        title, _, body = post(number)
        files[f"{TOPICS[number % 4]}/page{number}.rst"] = (
            f"{title}\n{'=' * len(title)}\n\n.. index:: term {number}\n\n{body}\n"
        )
    write(folder, files)
    run(folder, "sphinx", "-q", ".", "site")
    return folder / "site", [post(number)[0] for number in range(count)]
