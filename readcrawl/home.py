"""The one folder that holds readcrawl's state."""

import os
from pathlib import Path

from platformdirs import user_data_dir


def home() -> Path:
    # Absolute, because scrapyd runs jobs in a folder of its own.
    folder = os.environ.get("READCRAWL_HOME") or user_data_dir("readcrawl")
    return Path(folder).expanduser().absolute()


def default_cache_dir() -> Path:
    return home() / "cache"
