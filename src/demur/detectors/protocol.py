"""What every method takes and gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Protocol

import numpy as np

from demur._utils.arrays import Arrays, Bools, Floats, Ints
from demur._utils.columns import Columns


@dataclass(frozen=True)
class Scores(Columns):
    """A method's view of some messages, before the expected share of unknowns is applied."""

    resemblance: Floats
    """(messages, K + 1), summing to 1: which examples a message resembles, if any. The last
    column is for the examples of unknown, and is 0 where there were none."""
    novelty: Floats
    """The log likelihood ratio of "like no examples" to "like some"."""
    vectors: Floats
    """The messages as unit vectors, between which the cosine measures likeness."""
    verdict: Ints | None = None
    """The outcome by the method's own rule, K for unknown. None means the most probable one."""
    unscaled: Floats | None = None
    """`resemblance` before temperature scaling, for a method that has that step."""
    shortlist: Ints | None = None
    similarities: Floats | None = None
    """(messages, shortlist, kinds): how like each shortlisted outcome, for a method that knows."""
    nearness: Floats | None = None
    """The cosine to the nearest example of those outcomes."""


class Detector(Protocol):
    """A fitted method. It is saved as arrays alone, so that loading it runs no code."""

    kind: ClassVar[str]
    mends_typos: ClassVar[bool]
    """Whether messages have their typos mended before they are scored."""

    @property
    def example_vectors(self) -> Floats:
        """The corpus's kept rows, in the space of `Scores.vectors`."""

    def score(self, texts: Sequence[str], vectors: Floats) -> Scores:
        """Score prepared messages, given their vectors."""

    def to_arrays(self) -> Arrays:
        """Give all that `from_arrays` needs."""

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Detector":
        """Restore a saved detector."""


@dataclass(frozen=True)
class UnknownTrial(Columns):
    """What a method made of held-out rows and of stand-ins for unknowns. Outcome K is unknown."""

    truths: Ints
    outcomes: Ints
    """The intent that it would have answered with, or K if it has ruled all out."""
    resemblance: Floats
    """The probability of that intent, given that one fits."""
    novelty: Floats

    @classmethod
    def empty(cls) -> "UnknownTrial":
        """Give the trial of a bot that is too small to hold anything out."""
        return cls(np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros(0), np.zeros(0))


@dataclass(frozen=True)
class HeldOut:
    """How a method judged rows that it had not been fitted on."""

    truths: Ints
    candidates: Ints
    """(rows, some): the outcomes that were weighed for each row."""
    resemblance: Floats
    """The probability of each candidate, given that one fits."""
    unknown_trial: UnknownTrial
    accepted: Bools | None = None
    """For a published method, whether its rule took each row for a known intent."""
