"""Finds the earlier article that has nearly the same text, by MinHash sketches."""

import hashlib
import re
import zlib
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from readcrawl.sameness import letters
from readcrawl.urls import site_of

# In bytes of UTF-8: five English words, or eight Chinese characters. So no script needs splitting.
_SHINGLE = 24
_CHUNK = 1 << 16
_BINS, _BANDS = 256, 16
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93], np.uint64)
_EMPTY = np.uint32(2**32 - 1)
# A template gives one key to thousands of stories, which their other keys will still find.
MOST_FOR_A_KEY = 4
# How much of the shorter text must be in the longer. One site's stories may share a template, and
# another title suggests another story, so each of these two signs asks for more.
_OF_SHORTER = (0.75, 0.88, 0.96)
_OF_LONGER = 0.6
# A figure or a name. A word that opens a sentence counts only if another capital follows it.
_CAPITAL = f"[{''.join(filter(str.isupper, map(chr, range(0x2000))))}]"
_FACT = re.compile(rf"(\d+|{_CAPITAL}(?:(?<=[^.!?\"”] .)\w*|\w*(?= {_CAPITAL})))")
# How many facts are kept, and from how many characters at each end of the text.
_FACTS, _EDGE = 24, 3000
# The bytes around a fact that say where it stands.
_BEFORE, _AFTER = 12, 4
# A copy may correct one fact. Where more differ, a template was filled in anew.
_MOST_CHANGED = 1
# A sketch is its bins, and then 32 bits each for the site, the title and the facts.
_SKETCH_BYTES = _BINS + 4 * (2 + _FACTS)


def sketch_of(text: str, title: str, url: str) -> tuple[bytes, list[int]] | None:
    """What `is_copy` compares, and 64-bit keys of which similar texts very likely share one."""
    if not (plain := letters(text)):
        return None
    minima = _minima(plain)
    site = zlib.crc32(site_of(url).encode(errors="replace"))
    signs = np.array([site, zlib.crc32(letters(title)), *_facts(text)], "<u4")
    return _levels(minima).tobytes() + signs.tobytes(), _keys(minima)


def is_copy(sketch: bytes, earlier: bytes) -> bool:
    (site, title, *facts), (other_site, other_title, *other_facts) = (
        np.frombuffer(one, "<u4", offset=_BINS).tolist() for one in (sketch, earlier)
    )
    shorter, longer = _shares(*(np.frombuffer(one, np.uint8, _BINS) for one in (sketch, earlier)))
    return bool(
        shorter >= _OF_SHORTER[(site == other_site) + (title != other_title)]
        and longer >= _OF_LONGER
        and _changed(facts, other_facts) <= _MOST_CHANGED
    )


class NearCopies:
    """Keeps a sketch of each original in memory. Copies are not kept, so none is ever named."""

    def __init__(self) -> None:
        self._names: list[str] = []
        self._sketches = bytearray()
        # Sorted numbers, each a key followed by an original's index. A dict is ten times as large.
        self._shards: defaultdict[int, array[int]] = defaultdict(partial(array, "Q"))

    def original_of(self, name: str, text: str, title: str, url: str) -> str | None:
        """The name of the earlier text that this copies. Without one, this becomes an original."""
        if not (sketched := sketch_of(text, title, url)):
            return None
        sketch, keys = sketched
        holders = {key >> 32: self._holders(key >> 32) for key in keys}
        for number in sorted(set().union(*holders.values())):
            start = number * _SKETCH_BYTES
            if is_copy(sketch, bytes(self._sketches[start : start + _SKETCH_BYTES])):
                return self._names[number]
        for key, numbers in holders.items():
            if len(numbers) < MOST_FOR_A_KEY:
                shard, entry = self._shards[key >> 20], key << 32 | len(self._names)
                shard.insert(bisect_left(shard, entry), entry)
        self._names.append(name)
        self._sketches += sketch
        return None

    def _holders(self, key: int) -> list[int]:
        shard = self._shards[key >> 20]
        start = bisect_left(shard, key << 32)
        near = shard[start : start + MOST_FOR_A_KEY]
        return [entry & 0xFFFFFFFF for entry in near if entry >> 32 == key]


def _facts(text: str) -> list[int]:
    """A sample of the names and figures, each as a hash of its place and a byte of its value."""
    text = text if len(text) <= 2 * _EDGE else text[:_EDGE] + text[-_EDGE:]
    parts = letters("\0".join(_FACT.split(text.replace("\0", "") + " end"))).split(b"\0")
    values: dict[int, int] = {}
    before, run = parts[0], b""
    for fact, after in zip(parts[1::2], parts[2::2], strict=True):
        # Facts with no word between them, such as the parts of a name, are one.
        run += fact
        if after:
            place = zlib.crc32(before[-_BEFORE:] + after[:_AFTER]) >> 8
            value = zlib.crc32(run) % 255 + 1
            # Words that stand around several facts mark no place.
            values[place] = value if values.get(place, value) == value else 0
            before, run = before[-_BEFORE:] + after, b""
    facts = sorted(place << 8 | value for place, value in values.items() if value)
    return (facts + [0] * _FACTS)[:_FACTS]


def _changed(facts: list[int], others: Iterable[int]) -> int:
    """How many places both texts have, but fill differently."""
    by_place = {fact >> 8: fact for fact in facts}
    return sum(by_place.get(fact >> 8, fact) != fact for fact in others)


def _minima(plain: bytes) -> NDArray[np.uint32]:
    """Each shingle's hash falls in one bin, which keeps its least."""
    plain = plain.ljust(_SHINGLE)
    minima = np.full(_BINS, _EMPTY)
    for start in range(0, len(plain) - _SHINGLE + 1, _CHUNK):
        count = min(_CHUNK, len(plain) - _SHINGLE + 1 - start)
        hashes = np.zeros(count, np.uint64)
        for part, mixer in enumerate(_MIXERS):
            # The eight bytes at every offset, each read as one number.
            hashes ^= np.ndarray(count, "<u8", plain, start + 8 * part, (1,))
            hashes *= mixer
            hashes ^= hashes >> 32
        bins = (hashes >> 56).astype(np.intp)
        np.minimum.at(minima, bins, hashes.astype(np.uint32))
    return minima


def _levels(minima: NDArray[np.uint32]) -> NDArray[np.uint8]:
    """A byte for each bin, on a log scale that keeps the order. An empty bin is 255."""
    levels = np.log2(minima / float(_EMPTY) + 2.0**-32) * 12 + 255.001
    sketch: NDArray[np.uint8] = levels.clip(0, 255).astype(np.uint8)
    return sketch


def _keys(minima: NDArray[np.uint32]) -> list[int]:
    """A key for each band, and a last key over all bins, which finds an exact copy."""
    mixed = np.arange(_BANDS, dtype=np.uint64) << 32
    # A sum of the minima would have under 32 bits, and billions of texts would share it by chance.
    for least in minima.reshape(_BANDS, 4, -1).min(axis=2).T:
        mixed = (mixed + least) * _MIXERS[0]
        mixed ^= mixed >> 32
    whole = hashlib.blake2b(minima.tobytes(), digest_size=8).digest()
    return [*mixed.tolist(), int.from_bytes(whole)]


def _shares(sketch: NDArray[np.uint8], other: NDArray[np.uint8]) -> tuple[float, float]:
    """How much of the shorter text, and of the longer, is in the other."""
    shared = int(np.count_nonzero((sketch == other) & (sketch < 255)))
    # The text with the lesser hash in a bin has a shingle that the other lacks.
    fewer, more = sorted(
        (int(np.count_nonzero(sketch < other)), int(np.count_nonzero(other < sketch)))
    )
    return shared / max(1, shared + fewer), shared / max(1, shared + more)
