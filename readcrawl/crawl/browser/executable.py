"""Finding Chromium, or installing Playwright's build of it."""

import shutil
import subprocess
import sys
from pathlib import Path

from readcrawl.model import UsageError

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_MAC_CHROME = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"

HOW_TO_INSTALL = (
    "install Chromium (on Debian: sudo apt-get install chromium), run `readcrawl install-browser`,"
    " or set READCRAWL_CHROMIUM to a browser's path"
)


def find_chromium(configured: str | None) -> str | None:
    """None leaves the choice to Playwright, which looks for its own build."""
    if configured:
        if found := shutil.which(configured):
            return found
        raise UsageError(f"READCRAWL_CHROMIUM is {configured}, which is not a program")
    return next(filter(None, map(shutil.which, (*_NAMES, _MAC_CHROME))), None)


def ensure_chromium(configured: str | None) -> str:
    if found := find_chromium(configured):
        return found
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        own_build = playwright.chromium.executable_path
    if not Path(own_build).exists():
        command = [sys.executable, "-m", "playwright", "install", "chromium"]
        if subprocess.run(command, check=False).returncode:
            raise UsageError(
                "Chromium could not be downloaded. Install it with `sudo apt-get install chromium`"
                " (Debian), `sudo dnf install chromium` (Fedora) or `brew install google-chrome`"
                " (macOS), or set READCRAWL_CHROMIUM to a browser's path"
            )
    return own_build
