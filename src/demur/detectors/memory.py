"""Recognize a training example that is typed back, whatever the encoder makes of it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from demur.arrays import Floats, Ints, stable_hashes
from demur.text.normalization import normalize, tidy

# Short of 1, because examples are sometimes filed under the wrong intent.
_TRUST = 0.98


def _keys(texts: Sequence[str]) -> tuple[Ints, Ints]:
    """Key each text with its punctuation, as "sure?" may differ from "sure!", and without."""
    return stable_hashes(map(tidy, texts), salt=1), stable_hashes(map(normalize, texts), salt=2)


@dataclass(frozen=True)
class Memory:
    """Sorted hashes of the training examples, and the outcome of each."""

    keys: Ints
    outcomes: Ints

    @classmethod
    def of(cls, texts: Sequence[str], outcomes: Sequence[int]) -> "Memory":
        """Remember examples as they were written."""
        keys = np.concatenate(_keys(texts))
        doubled = np.tile(np.asarray(outcomes, dtype=np.int32), 2)
        order = np.lexsort((doubled, keys))
        return cls(keys[order], doubled[order])

    def recall(self, texts: Sequence[str], probabilities: Floats) -> None:
        """Move the probabilities of each remembered text to its outcomes, in place."""
        keys = np.stack(_keys(texts))
        starts, ends = np.searchsorted(self.keys, keys), np.searchsorted(self.keys, keys, "right")
        for row in np.flatnonzero((ends > starts).any(axis=0)):
            form = np.argmax(ends[:, row] > starts[:, row])
            taught = self.outcomes[starts[form, row] : ends[form, row]]
            shares = np.bincount(taught, minlength=probabilities.shape[1]) / len(taught)
            probabilities[row] += _TRUST * (shares - probabilities[row])
