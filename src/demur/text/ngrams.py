"""Count the character 2- to 5-grams inside the words of messages, and their words and pairs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from zlib import crc32

import numpy as np
import regex

from demur._utils.arrays import Floats, Ints, spans

_TERM = regex.compile(r"\p{Han}|[[\p{L}\p{M}\p{N}]--\p{Han}]+", regex.VERSION1)
_LONGEST = 5
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
_TEXTS_PER_ROUND = 2048


@dataclass(frozen=True)
class NgramCounts:
    """A sparse matrix of texts by n-grams, and the sorted 32-bit hash of each column.

    Saved models hold these hashes, so the hash functions are part of the model format. No row is
    empty. It is no SciPy matrix, since making one takes longer than counting a message.
    """

    starts: Ints
    """Where each text begins in `columns` and `counts`, and where the last ends."""
    columns: Ints
    counts: Floats
    hashes: Ints

    @cached_property
    def sizes(self) -> Ints:
        """The number of distinct n-grams in each text."""
        return self.starts[1:] - self.starts[:-1]

    def take(self, rows: Ints) -> "NgramCounts":
        """Keep the given texts."""
        entries, starts = spans(self.starts[rows], self.sizes[rows])
        return NgramCounts(starts, self.columns[entries], self.counts[entries], self.hashes)


def count_ngrams(texts: Sequence[str]) -> NgramCounts:
    """Count the character n-grams of normalized texts. A word's edges count as spaces."""
    return _count_in_rounds(texts, _count_characters)


def count_phrases(texts: Sequence[str]) -> NgramCounts:
    """Note which words and pairs of words normalized texts have. Their ends count as words."""
    return _count_in_rounds(texts, _count_phrases)


def _count_in_rounds(
    texts: Sequence[str], count: Callable[[Sequence[str]], tuple[Ints, Ints, Ints]]
) -> NgramCounts:
    """`count` gives the number of distinct n-grams in each text, and the hash and count of each."""
    if len(texts) == 1:
        _, hashes, own = count(texts)
        return NgramCounts(np.array([0, len(own)]), np.arange(len(own)), own.astype("f"), hashes)
    firsts = range(0, len(texts), _TEXTS_PER_ROUND)
    rounds = [count(texts[first : first + _TEXTS_PER_ROUND]) for first in firsts]
    starts = np.concatenate([[0], *(sizes for sizes, _, _ in rounds)]).cumsum()
    counts = np.concatenate([counts for _, _, counts in rounds], dtype=np.float32)
    found = [np.unique(hashes, return_inverse=True) for _, hashes, _ in rounds]
    vocabulary = np.unique(np.concatenate([hashes for hashes, _ in found]))
    columns = [vocabulary.searchsorted(hashes).astype(np.int32)[own] for hashes, own in found]
    return NgramCounts(starts, np.concatenate(columns), counts, vocabulary)


def _count_phrases(texts: Sequence[str]) -> tuple[Ints, Ints, Ints]:
    rows = []
    for words in map(_TERM.findall, texts):
        terms = chain(words, map(" ".join, pairwise(["", *words, ""])))
        rows.append(sorted({crc32(term.encode()) for term in terms}))
    hashes = np.fromiter(chain.from_iterable(rows), np.uint32)
    return np.array([*map(len, rows)]), hashes, np.ones(len(hashes), np.uint16)


def _count_characters(texts: Sequence[str]) -> tuple[Ints, Ints, Ints]:
    joined = "".join(f" {text} \0" for text in texts)
    codes = np.frombuffer(joined.encode("utf-32-le"), dtype="<u4").astype(np.uint64)
    rows = np.cumsum(codes == 0, dtype=np.uint64) << _HALF
    rolling, whole = codes * _MULTIPLIER, codes != 0
    found = []
    for offset in range(1, _LONGEST):
        rolling = (rolling[:-1] + codes[offset:]) * _MULTIPLIER
        whole = whole[:-1] & (codes[offset:] != 0)
        found.append((rows[:-offset] | rolling >> _HALF)[whole])
        # A space may end an n-gram, but no longer one may run through it.
        whole &= codes[offset:] != ord(" ")
    keys, counts = np.unique(np.concatenate(found), return_counts=True)
    sizes = np.bincount((keys >> _HALF).astype(np.intp), minlength=len(texts))
    return sizes, keys.astype(np.uint32), counts.astype(np.uint16)
