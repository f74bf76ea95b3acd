"""Refuses JSON of very many values before it is parsed: `{},` takes 25 times its size in memory."""

import re

from fastapi import HTTPException

MAX_VALUES = 100_000

# Outside strings, every value but the outermost follows a comma or an opening bracket.
_TOO_MANY = re.compile(rb'(?:(?:[^",\[{]++|"[^"]*+")*+[,\[{]){%d}+' % MAX_VALUES)


def check_json_size(body: bytes) -> None:
    if sum(map(body.count, (b",", b"[", b"{"))) < MAX_VALUES:
        return
    # Python also reads UTF-16 and UTF-32, where a quote's byte may be part of another character.
    is_wide = b"\0" in body
    if is_wide or _TOO_MANY.match(body.replace(b"\\\\", b"").replace(b'\\"', b"")):
        raise HTTPException(413, f"the body has more than {MAX_VALUES:,} JSON values")
