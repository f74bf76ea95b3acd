"""The jobs file."""

import re
import tomllib
from dataclasses import dataclass
from datetime import datetime, tzinfo
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from cronsim import CronSim, CronSimError
from dateutil.tz import tzlocal
from w3lib.encoding import html_to_unicode

from readcrawl.model import UsageError

_KEYS = ("cron", "timezone", "sources", "exports", "arguments", "settings", "nodes")
_PLACEHOLDERS = {
    "date": "%Y-%m-%d",
    "time": "%Y-%m-%dT%H-%M-%S",
    "year": "%Y",
    "month": "%m",
    "day": "%d",
}
_SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
}


@dataclass(frozen=True, slots=True)
class ScheduledJob:
    name: str
    cron: str
    zone: tzinfo
    sources: list[str]
    exports: list[str]
    arguments: dict[str, str]
    settings: dict[str, str]
    nodes: list[str]

    def next_after(self, moment: float) -> float:
        return next(CronSim(self.cron, datetime.fromtimestamp(moment, self.zone))).timestamp()

    def filled(self, template: str, moment: float) -> str:
        """With our placeholders replaced, in the job's time zone. Scrapy's own are left to it."""
        local = datetime.fromtimestamp(moment, self.zone)
        values = {name: local.strftime(form) for name, form in _PLACEHOLDERS.items()}
        values["job"] = self.name
        return re.sub(r"%\((\w+)\)s", lambda found: values.get(found[1], found[0]), template)


def read_jobs(path: Path) -> list[ScheduledJob]:
    try:
        document = tomllib.loads(html_to_unicode(None, path.read_bytes())[1])
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from error
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path} is not valid TOML: {error}") from error
    tables = document.pop("jobs", None)
    if document or not isinstance(tables, dict) or not tables:
        raise UsageError(f"{path} must hold only tables such as [jobs.morning], and at least one")
    jobs = []
    for name, table in tables.items():
        try:
            jobs.append(_job(name, table))
        except UsageError as error:
            raise UsageError(f"{path}, job {name}: {error}") from error
    return jobs


def _job(name: str, table: Any) -> ScheduledJob:
    if not re.fullmatch(r"\w[\w-]{0,63}", name) or not isinstance(table, dict):
        raise UsageError("a job is a table, with a name of letters, digits, - and _")
    if unknown := [key for key in table if key not in _KEYS]:
        raise UsageError(f"unknown key {unknown[0]!r}; there are {', '.join(_KEYS)}")
    cron = str(table.get("cron", "")).strip()
    job = ScheduledJob(
        name=name,
        cron=_SHORTHANDS.get(cron.lower(), cron),
        zone=_zone(table.get("timezone")),
        sources=_texts(table, "sources"),
        exports=_texts(table, "exports"),
        arguments=_pairs(table, "arguments"),
        settings=_pairs(table, "settings"),
        nodes=_texts(table, "nodes"),
    )
    try:
        job.next_after(0)
    except (CronSimError, StopIteration) as error:
        raise UsageError(
            f'cron must be like "30 6 * * *", not {cron!r} ({error or "never due"})'
        ) from error
    if not job.sources and "due" not in job.arguments:
        raise UsageError("it needs sources: files, feeds or pages")
    if not job.exports and not {"save_to", "due"} & set(job.arguments):
        raise UsageError("it needs exports, or the argument save_to")
    for export in job.exports if "only_new" in job.arguments else ():
        is_parquet = export.endswith((".parquet", ":parquet"))
        if (is_parquet or export.lower().startswith(("s3:", "gs:"))) and "%(time)s" not in export:
            raise UsageError(f"{export} cannot be added to, so with only_new it needs %(time)s")
    return job


def _zone(name: object) -> tzinfo:
    try:
        return tzlocal() if name is None else ZoneInfo(str(name))
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise UsageError(f"timezone must be a name like Europe/Berlin, not {name!r}") from None


def _texts(table: dict[str, Any], key: str) -> list[str]:
    value = table.get(key, [])
    values = value if isinstance(value, list) else [value]
    if not all(isinstance(one, str) and one.strip() for one in values):
        raise UsageError(f"{key} must be a list of strings")
    return values


def _pairs(table: dict[str, Any], key: str) -> dict[str, str]:
    value = table.get(key, {})
    for name in ("include", "exclude") if key == "arguments" and isinstance(value, dict) else ():
        if name in value:
            value = value | {name: ",".join(_texts(value, name))}
    if not isinstance(value, dict) or any(isinstance(one, dict | list) for one in value.values()):
        raise UsageError(f"{key} must be a table of plain values")
    return {name: str(one) for name, one in value.items()}
