"""The log of a process with an embedded engine, where Scrapy does not set it up."""

import logging

from scrapy.settings import BaseSettings

from readcrawl.model import UsageError


def start_logging(settings: BaseSettings, line_format: str) -> None:
    settings.setdict({"LOGSTATS_INTERVAL": 0, "LOG_INSTALL_ROOT_HANDLER": False}, "project")
    path, level = settings["LOG_FILE"], settings["LOG_LEVEL"]
    mode = "a" if settings.getbool("LOG_FILE_APPEND") else "w"
    try:
        logging.basicConfig(
            filename=path,
            filemode=mode,
            encoding=settings["LOG_ENCODING"],
            format=settings["LOG_FORMAT"] if settings.getpriority("LOG_FORMAT") else line_format,
            level=level,
        )
    except OSError as error:
        raise UsageError(f"cannot write LOG_FILE {path}: {error.strerror}") from error
    except ValueError as error:
        raise UsageError(f"bad LOG_LEVEL or LOG_FORMAT: {error}") from error
    # Scrapy lowers the level of its own loggers.
    logging.root.handlers[0].setLevel(level)
    if not settings.getbool("LOG_ENABLED"):
        logging.disable()
