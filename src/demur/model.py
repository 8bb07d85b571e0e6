"""A trained model: text → vector → scores → probabilities → decision.

It needs no scikit-learn, so that the commands start fast. `IntentClassifier` wraps it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from demur.arrays import Floats, Ints, sigmoid
from demur.detectors.memory import Memory
from demur.detectors.protocol import Detector
from demur.encoders.protocol import Embedder
from demur.errors import DataError
from demur.policy import Decision, Label, Policy
from demur.settings import Settings
from demur.text.lexicon import Lexicon
from demur.text.normalization import check_length, prepare

_MESSAGES_PER_ROUND = 2048
# The probability that a message with no word in it is unknown, unless it was taught.
_NOISE_IS_UNKNOWN = 0.99


@dataclass(frozen=True)
class Prediction:
    """Some messages' probabilities of the K + 1 outcomes, and their outcomes. K is unknown."""

    texts: Sequence[str]
    probabilities: Floats
    outcomes: Ints
    unscaled: Floats | None
    """The probabilities without temperature scaling, for a method that has that step."""


@dataclass
class Model:
    """Everything that prediction needs, and all that a model folder holds."""

    intents: list[Label]
    unknown_label: Label
    settings: Settings
    encoder: Embedder
    lexicon: Lexicon
    memory: Memory
    detector: Detector
    policy: Policy = field(default_factory=Policy)
    summary: dict[str, Any] = field(default_factory=dict)
    """What training measured on held-out rows."""

    def portable(self) -> "Model":
        """Give the model with its encoder on ONNX Runtime, as it would be saved."""
        return replace(self, encoder=self.encoder.portable())

    def predict(self, texts: Sequence[str]) -> Iterator[Prediction]:
        """Predict in rounds, so that memory does not grow with the number of messages."""
        check_messages(texts)
        for start in range(0, len(texts), _MESSAGES_PER_ROUND):
            yield self._predict(texts[start : start + _MESSAGES_PER_ROUND])

    def decide(self, texts: Sequence[str]) -> Iterator[Decision]:
        """Give a decision for each message, in order."""
        for prediction in self.predict(texts):
            yield from self.decide_on(prediction)

    def decide_on(self, prediction: Prediction) -> list[Decision]:
        """Apply the policy to one round of predictions."""
        rows = zip(prediction.texts, prediction.probabilities, prediction.outcomes, strict=True)
        return [self.policy.decide(text, self.intents, row, outcome) for text, row, outcome in rows]

    def _predict(self, texts: Sequence[str]) -> Prediction:
        prepared = [prepare(text) for text in texts]
        if not self.settings.is_published:
            prepared = [self.lexicon.mend(text) for text in prepared]
        scores = self.detector.score(prepared, self.encoder.encode(prepared))
        rate = self.settings.unknown_rate
        novel = sigmoid(scores.novelty + np.log(rate / (1 - rate)))
        is_noise = [not self.lexicon.is_readable(text) for text in prepared]
        novel[is_noise] = np.maximum(novel[is_noise], _NOISE_IS_UNKNOWN)

        def combine(resemblance: Floats) -> Floats:
            probabilities: Floats = resemblance * (1 - novel[:, None])
            probabilities[:, -1] += novel
            self.memory.recall(texts, probabilities)
            return np.clip(probabilities, 0, 1, out=probabilities)

        probabilities = combine(scores.resemblance)
        outcomes = probabilities.argmax(axis=1) if scores.verdict is None else scores.verdict
        unscaled = None if scores.unscaled is None else combine(scores.unscaled)
        return Prediction(texts, probabilities, outcomes, unscaled)


def check_messages(texts: Sequence[object]) -> None:
    """Refuse anything that is not text of an accepted length."""
    for index, text in enumerate(texts):
        if not isinstance(text, str):
            raise DataError(f"Message {index} is {text!r:.60}, not text. Give each as a string.")
        check_length(text, f"Message {index}")
