"""What every method takes and gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Protocol

from demur.arrays import Arrays, Bools, Floats, Ints


@dataclass(frozen=True)
class Scores:
    """A method's view of some messages, before the expected share of unknowns is applied."""

    resemblance: Floats
    """(messages, K + 1), summing to 1: which examples a message resembles, if any. The last
    column is for the examples of unknown, and is 0 where there were none."""
    novelty: Floats
    """The log likelihood ratio of "like no examples" to "like some"."""
    verdict: Ints | None = None
    """The outcome by the method's own rule, K for unknown. None means the most probable one."""
    unscaled: Floats | None = None
    """`resemblance` before temperature scaling, for a method that has that step."""


class Detector(Protocol):
    """A fitted method. It is saved as arrays alone, so that loading it runs no code."""

    kind: ClassVar[str]

    def score(self, texts: Sequence[str], vectors: Floats) -> Scores:
        """Score prepared messages, given their vectors."""

    def to_arrays(self) -> Arrays:
        """Give all that `from_arrays` needs."""

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Detector":
        """Restore a saved detector."""


@dataclass(frozen=True)
class HeldOut:
    """How a method judged rows that it had not been fitted on."""

    truths: Ints
    candidates: Ints
    """(rows, some): the outcomes that were weighed for each row."""
    resemblance: Floats
    """The probability of each candidate, given that one fits."""
    accepted: Bools | None = None
    """For a published method, whether its rule took each row for a known intent."""
