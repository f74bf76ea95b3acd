"""scrapyd-deploy builds its egg by running this file. Everything is in pyproject.toml."""

from setuptools import setup

setup()
