"""What a folder's first run fixes: the files, their division into tasks, and the options.

datatrove knows a task only by its number, so any change to these would lose or double rows.
"""

import hashlib
import os
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

import pyarrow as pa

from readcrawl.corpus.folder import STATE, Folder
from readcrawl.model import Failure, Outcome, UsageError
from readcrawl.saved.options import Options
from readcrawl.sources.local.kinds import HEAD_BYTES, kind_of
from readcrawl.sources.local.record import SavedFile, shown
from readcrawl.sources.remote import opened, shown_address
from readcrawl.version import VERSION

_PLAN, _FILES = f"{STATE}/plan.json", f"{STATE}/files.parquet"
# A task finds the signed addresses here. The file is removed when the reading is over.
SIGNED = f"{STATE}/signed.json"
_FILE_COLUMNS = pa.schema(
    {
        "task": pa.int64(),
        "name": pa.string(),
        # A file's name need not be valid text.
        "address": pa.binary(),
        "size": pa.int64(),
        "outcome": pa.string(),
        "detail": pa.string(),
    }
)
# Starting a task costs about a second, and a kill costs the work of each one in progress.
_LEAST_TASK_BYTES, _MOST_TASK_BYTES, _ENOUGH_TASKS = 4 << 20, 256 << 20, 256
_FIRST_LOOK_SECONDS = 30


@dataclass(frozen=True, slots=True)
class Plan:
    version: str
    # What the operator named, for the card.
    inputs: list[str]
    base: str | None
    options: Options
    files: int
    tasks: int


def stored_plan(folder: Folder) -> Plan | None:
    if not (stored := folder.read_json(_PLAN)):
        return None
    if stored["version"] != VERSION:
        raise UsageError(
            f"{folder.root} was begun by readcrawl {stored['version']}, and this is {VERSION},"
            " which may give other rows; finish it with that version, or use another folder"
        )
    options: dict[str, Any] = {
        k: tuple(v) if isinstance(v, list) else v for k, v in stored["options"].items()
    }
    return Plan(**stored | {"options": Options(**options)})


def signed_addresses(files: list[SavedFile]) -> dict[str, str]:
    """Each is listed under its form in the plan."""
    return {form: one.address for one in files if (form := _unsigned(one.address)) != one.address}


def _unsigned(address: str) -> str:
    """A query may be a signature that lets anyone in, so the plan has only a digest of it."""
    if (plain := shown_address(address)) == address:
        return address
    return f"{plain}?{hashlib.sha256(os.fsencode(address)).hexdigest()}"


def files_of(folder: Folder, task: int | None = None) -> Iterator[SavedFile]:
    for group in folder.row_groups(_FILES):
        # The rows are in the order of their tasks.
        start, end = 0, len(group)
        if task is not None:
            start, end = (
                bisect_left(group["task"], at, key=pa.Int64Scalar.as_py) for at in (task, task + 1)
            )
        for row in group.slice(start, end - start).to_pylist():
            refusal = row["outcome"] and Failure(Outcome(row["outcome"]), row["detail"])
            address = os.fsdecode(row["address"])
            yield SavedFile(row["name"], refusal=refusal, address=address, size=row["size"])


def check_is_free(folder: Folder) -> None:
    if folder.is_local and os.path.isfile(folder.root):
        raise UsageError(f"{folder.root} is a file; -O takes a folder")
    has_files = any(not name.startswith((".", "lost+found")) for name in folder.names_in(""))
    if has_files and not stored_plan(folder):
        raise UsageError(f"{folder.root} holds other files; give -O a new or an empty folder")


def settled_plan(
    folder: Folder, files: list[SavedFile], options: Options, names: list[str], base: str | None
) -> Plan:
    """The folder's plan, which is written if there is none. A different plan is refused."""
    if plan := stored_plan(folder):
        if why := _other_option(plan.options, options) or _other_file(files_of(folder), files):
            raise UsageError(
                f"{folder.root} holds another corpus: {why}. Give the same inputs and options to"
                " go on with it, or use another folder"
            )
        return plan
    for one in files:
        if one.refusal and one.refusal.outcome is Outcome.UNREADABLE:
            # The file's disk may not be mounted, and the plan would leave the file out for good.
            raise UsageError(f"cannot read {one.path}: {one.refusal.detail}")
    _check_holds_pages(files)
    tasks = list(_divided(files))
    with folder.table(_FILES, _FILE_COLUMNS) as writer:
        for task, one in zip(tasks, files, strict=True):
            refusal: dict[str, Any] = asdict(one.refusal) if one.refusal else {}
            address = os.fsencode(_unsigned(one.address))
            writer.add(
                refusal | {"task": task, "name": one.path, "address": address, "size": one.size}
            )
    inputs = [_shown(name) for name in names]
    plan = Plan(VERSION, inputs, base and _shown(base), options, len(files), tasks[-1] + 1)
    folder.write_json(_PLAN, asdict(plan))
    return plan


def _shown(address: str) -> str:
    return shown(shown_address(address))


def _check_holds_pages(files: list[SavedFile]) -> None:
    """Refuses a wrong base or a list of web pages before the folder is bound to the plan."""
    for one in files:
        if not one.refusal:
            with opened(one.address, one.size, patience=_FIRST_LOOK_SECONDS) as file:
                if kind_of(one.path, file.peek(HEAD_BYTES)):
                    return
    raise UsageError(
        "no input is a web archive, a saved page or a list of archives;"
        " to fetch a list of web pages, use `readcrawl crawl`"
    )


def _divided(files: list[SavedFile]) -> Iterator[int]:
    """Each file's task. A file of unknown size is taken to be large."""
    total = sum(one.size or 0 for one in files)
    enough = min(max(total // _ENOUGH_TASKS, _LEAST_TASK_BYTES), _MOST_TASK_BYTES)
    task = held = 0
    for one in files:
        if held >= enough and not one.refusal:
            task, held = task + 1, 0
        held += 0 if one.refusal else enough if one.size is None else one.size
        yield task


def _other_option(stored: Options, given: Options) -> str | None:
    for name, value in asdict(stored).items():
        if value != getattr(given, name):
            option = f"--{'no-' * (name in ('links', 'images'))}{name.replace('_', '-')}"
            if name == "sites":
                return f"the rules of {option} were others"
            if value == getattr(Options(), name):
                return f"it was begun without {option}"
            shown = ",".join(value) if isinstance(value, tuple) else value
            return f"it was begun with {option}" + ("" if isinstance(value, bool) else f" {shown}")
    return None


def _other_file(stored: Iterator[SavedFile], given: list[SavedFile]) -> str | None:
    """The files' order does not count, since shells and globs sort in different ways."""
    given = [replace(one, address=_unsigned(one.address)) for one in given]
    left = Counter(one.address for one in given)
    sizes = {one.address: one.size for one in given}
    for one in stored:
        if not left[one.address]:
            return f"it was begun with {_shown(one.address)}, which is not among these inputs"
        if None not in (one.size, sizes[one.address]) and one.size != sizes[one.address]:
            return f"{one.path} has changed"
        left[one.address] -= 1
    return next((f"{one.path} is new" for one in given if left[one.address]), None)
