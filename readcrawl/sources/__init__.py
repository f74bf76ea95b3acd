"""From what the operator names to a list of inputs: addresses, and pages saved on disk."""

import glob
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from io import BufferedReader, FileIO
from itertools import count

from readcrawl.model import UsageError
from readcrawl.sources.local.folders import files_in
from readcrawl.sources.local.kinds import HEAD_BYTES, kind_by_name, kind_of
from readcrawl.sources.local.pipe import Pipe
from readcrawl.sources.local.record import SavedFile, shown

STANDARD_INPUT = "-"

_LIKE_A_SITE = re.compile(r"[\w-]+(?:(?:\.[\w-]+)+/|[\w.-]*(?::\d+|\.(?:com|org|net|edu|gov)$))")


@dataclass(frozen=True, slots=True)
class Input:
    """An address as it was written, the whole line where it holds none, or a file's path."""

    line: int
    text: str
    # The address of the feed or sitemap that listed this input, if one did.
    feed: str | None = None
    # The list's other columns, by heading.
    extra: dict[str, str] | None = field(default=None, hash=False)
    # What `line` is a line of: one of several lists, or an archive, which counts records.
    file: str | None = None
    # Only a name that the operator gave sets this. No line of a list is ever opened.
    saved: SavedFile | None = None

    @property
    def place(self) -> str:
        if self.saved:
            return f"record {self.line} of {self.file}" if self.file else self.text
        return f"line {self.line}" + (f" of {self.file}" if self.file else "")


def read_inputs(names: str | Sequence[str]) -> list[Input]:
    """Each name is a list, a saved file, a folder, a glob, or addresses separated by whitespace."""
    names = [names] if isinstance(names, str) else names
    found = [one for name in names for one in expanded(name)]
    if found.count(STANDARD_INPUT) > 1:
        raise UsageError("standard input can be read only once")
    numbers, inputs = count(1), list[Input]()
    for name in found:
        try:
            inputs += _inputs_of(name, numbers, is_alone=len(found) == 1)
        except OSError as error:
            why = f"{error.strerror or error}"
            if isinstance(error, FileNotFoundError) and _LIKE_A_SITE.match(name):
                why += "; a web address needs its https://"
            raise UsageError(f"cannot read {shown(name)}: {why}") from error
    return inputs


def input_files(names: Sequence[str], inputs: list[Input]) -> list[str]:
    """The files that a run must not overwrite. A folder's other files may be old exports."""
    named = [one for name in names for one in expanded(name) if os.path.isfile(one)]
    return named + [one.saved.path for one in inputs if one.saved and kind_by_name(one.saved.path)]


def _is_addresses(name: str) -> bool:
    return not os.path.exists(name) and ("://" in name or name.startswith("www."))


def expanded(name: str) -> list[str]:
    """Expands a pattern as a shell would, since schedules and scrapyd have no shell."""
    path = os.path.expanduser(name)
    if os.path.exists(path) or _is_addresses(path) or glob.escape(path) == path:
        return [path]
    if not (matches := sorted(glob.glob(path, recursive=True))):
        raise UsageError(f"no file matches {shown(name)}")
    # `pages/**` matches folders and also all that they hold.
    return [one for one in matches if os.path.isfile(one)] if "**" in path else matches


def _inputs_of(name: str, numbers: Iterator[int], *, is_alone: bool) -> list[Input]:
    if _is_addresses(name):
        return [Input(next(numbers), text) for text in name.split()]
    if name != STANDARD_INPUT and os.path.isdir(name):
        if not (files := list(files_in(name))):
            raise UsageError(f"the folder {shown(name)} holds no files")
        return [Input(next(numbers), shown(one.path), saved=one) for one in files]
    with ExitStack() as stack:
        file = _opened(name, stack)
        if kind_of(name, file.peek(HEAD_BYTES)):
            saved = SavedFile(name)
            if name == STANDARD_INPUT or not file.seekable():
                # A pipe cannot be opened again.
                stack.pop_all()
                saved = replace(saved, pipe=file)
            return [Input(next(numbers), shown(name), saved=saved)]
        # Imported late, because extraction workers and `read` load this package and read no list.
        from readcrawl.sources.imports.recognition import read_listed

        listed = read_listed(file, name)
        of = None if is_alone else shown(name)
        inputs = [Input(line, text, extra=extra, file=of) for line, text, extra in listed]
    if not inputs:
        raise UsageError(f"the list {shown(name)} holds no addresses")
    return inputs


def _opened(name: str, stack: ExitStack) -> BufferedReader:
    source = os.dup(sys.stdin.fileno()) if name == STANDARD_INPUT else name
    file = FileIO(source)
    return stack.enter_context(BufferedReader(file if file.seekable() else Pipe(file), HEAD_BYTES))
