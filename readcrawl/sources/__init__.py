"""From the files that people keep addresses in to a list of inputs."""

import os
from dataclasses import dataclass

from readcrawl.model import UsageError
from readcrawl.sources.imports.recognition import read_addresses


@dataclass(frozen=True, slots=True)
class Input:
    """An address as it was written, or the whole line where it holds none."""

    line: int
    text: str
    # The address of the feed or sitemap that listed this input, if one did.
    feed: str | None = None


def read_inputs(source: str) -> list[Input]:
    """`source` names a file, or is itself addresses separated by whitespace."""
    path = os.path.expanduser(source)
    if not os.path.exists(path) and ("://" in source or source.startswith("www.")):
        return [Input(number, text) for number, text in enumerate(source.split(), 1)]
    try:
        with open(path, "rb") as file:
            inputs = [Input(line, text) for line, text in read_addresses(file, path)]
    except OSError as error:
        raise UsageError(f"cannot read the list {path}: {error.strerror}") from error
    if not inputs:
        raise UsageError(f"the list {source} holds no addresses")
    return inputs
