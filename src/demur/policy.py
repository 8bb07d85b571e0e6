"""Probabilities → answer, clarify or fall back."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np

from demur.arrays import Floats

Label = str | int
Action = Literal["answer", "clarify", "fallback"]

MAX_RANKED = 10
MAX_OPTIONS = 3


@dataclass(frozen=True)
class RankedIntent:
    """A known intent and its probability."""

    intent: Label
    probability: float


@dataclass(frozen=True)
class Decision:
    """What a model makes of a message, and what a bot should do about it."""

    text: str
    intent: Label | None
    """The outcome; None is unknown."""
    confidence: float
    """The probability that `intent` is right, also when it is None."""
    unknown_probability: float
    action: Action
    options: list[Label]
    """For `clarify`, the one to three intents to offer."""
    ranking: list[RankedIntent]
    """The most probable known intents, best first."""

    def to_dict(self) -> dict[str, Any]:
        """Give the object that `demur predict --json` prints."""
        return asdict(self)


@dataclass(frozen=True)
class Policy:
    """The thresholds between the three actions."""

    answer_at: float = 0.7
    """Answer with a known intent that is at least this probable."""
    offer_at: float = 0.1
    """Otherwise offer the intents that are at least this probable,"""
    clarify_at: float = 0.5
    """if together they are at least this probable."""

    def decide(
        self, text: str, intents: Sequence[Label], probabilities: Floats, outcome: int
    ) -> Decision:
        """Decide on one message, given its K + 1 probabilities and its outcome, K for unknown."""
        best = np.argsort(-probabilities[:-1], kind="stable")[:MAX_RANKED]
        ranking = [RankedIntent(intents[index], float(probabilities[index])) for index in best]
        intent = intents[outcome] if outcome < len(intents) else None
        confidence = float(probabilities[outcome])
        offered = [entry for entry in ranking[:MAX_OPTIONS] if entry.probability >= self.offer_at]
        action: Action = "fallback"
        if intent is not None and confidence >= self.answer_at:
            action = "answer"
        elif sum(entry.probability for entry in offered) >= self.clarify_at:
            action = "clarify"
        options = [entry.intent for entry in offered] if action == "clarify" else []
        return Decision(
            text, intent, confidence, float(probabilities[-1]), action, options, ranking
        )
