"""Count the character 2- to 5-grams inside the words of messages."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from demur.arrays import Ints

_LONGEST = 5
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
_TEXTS_PER_ROUND = 2048


@dataclass(frozen=True)
class NgramCounts:
    """A sparse matrix of texts by n-grams, and the sorted 32-bit hash of each column.

    Saved models hold these hashes, so the hash function is part of the model format.
    """

    matrix: sparse.csr_array
    hashes: Ints

    def take(self, rows: Ints) -> "NgramCounts":
        """Keep the given texts."""
        return NgramCounts(self.matrix[rows], self.hashes)


def count_ngrams(texts: Sequence[str]) -> NgramCounts:
    """Count the n-grams of normalized texts. A word's edges count as spaces."""
    starts = range(0, len(texts), _TEXTS_PER_ROUND)
    rounds = [_count(texts[start : start + _TEXTS_PER_ROUND]) for start in starts]
    vocabulary = np.unique(np.concatenate([np.unique(hashes) for _, hashes, _ in rounds]))
    columns = [np.searchsorted(vocabulary, hashes).astype(np.int32) for _, hashes, _ in rounds]
    row_ends = np.cumsum(np.concatenate([[0], *(sizes for sizes, _, _ in rounds)]), dtype=np.int32)
    counts = np.concatenate([counts for _, _, counts in rounds], dtype=np.float32)
    shape = (len(texts), len(vocabulary))
    return NgramCounts(
        sparse.csr_array((counts, np.concatenate(columns), row_ends), shape), vocabulary
    )


def _count(texts: Sequence[str]) -> tuple[Ints, Ints, Ints]:
    """Give the number of distinct n-grams in each text, and the hash and count of each."""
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
