"""The choices that a user makes for training. It imports nothing heavy, for `--help`."""

from dataclasses import dataclass
from numbers import Integral, Real

from demur.errors import DemurError

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"
DEFAULT_METHOD = "default"
DEFAULT_UNKNOWN_RATE = 0.25
METHODS = (DEFAULT_METHOD,)


@dataclass(frozen=True)
class Settings:
    """How a model is trained."""

    method: str = DEFAULT_METHOD
    unknown_rate: float = DEFAULT_UNKNOWN_RATE
    seed: int = 0

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise DemurError(
                f"There is no method {self.method!r}. Use one of: {', '.join(METHODS)}."
            )
        if not isinstance(self.unknown_rate, Real) or not 0 < self.unknown_rate < 1:
            raise DemurError(
                f"The unknown rate is {self.unknown_rate!r}. Give a share above 0 and below 1, "
                "such as 0.25 for a quarter of the messages."
            )
        if not isinstance(self.seed, Integral) or not 0 <= self.seed < 2**32:
            raise DemurError(f"The seed is {self.seed!r}. Give a whole number from 0 to 2**32 - 1.")

    @property
    def mends_typos(self) -> bool:
        """Whether messages are spell-checked against the examples. No published method does."""
        return self.method == DEFAULT_METHOD
