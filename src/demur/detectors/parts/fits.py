"""How well each of some texts fits the bot, scored in batches and once."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from demur._utils.arrays import Floats
from demur.detectors.protocol import Scores

Batch = TypeVar("Batch", bound=Scores)


@dataclass(frozen=True)
class Fit:
    """A text's likeliest known intent and its probability, before any calibration on traffic."""

    intent: int
    probability: float
    outcome: int
    """The likeliest of the K + 1 outcomes."""
    probabilities: Floats
    novelty: float
    nearness: float
    """The cosine to the nearest example."""
    vector: Floats

    @property
    def is_request(self) -> bool:
        """Whether the text, by itself, more likely than not asks for its intent."""
        return self.probability > 0.5


class Fits(Generic[Batch]):
    """Look up the fit of any text that has been added."""

    def __init__(
        self, score: Callable[[Sequence[str]], Batch], predict: Callable[[Batch], Floats]
    ) -> None:
        self._score, self._predict = score, predict
        self._fits: dict[str, Fit] = {}
        self._rows: dict[str, int] = {}
        self._batches: list[Batch] = []

    def add(self, texts: Iterable[str]) -> None:
        """Score the texts that are new, in one pass of the encoder."""
        if not (new := [text for text in dict.fromkeys(texts) if text not in self._fits]):
            return
        probabilities = self._predict(scores := self._score(new))
        self._batches.append(scores)
        assert scores.nearness is not None
        columns = scores.novelty.tolist(), scores.nearness.tolist(), scores.vectors
        for text, row, *rest in zip(new, probabilities, *columns, strict=True):
            self._rows[text] = len(self._rows)
            intent = int(row[:-1].argmax())
            self._fits[text] = Fit(intent, row[intent], int(row.argmax()), row, *rest)

    def __getitem__(self, text: str) -> Fit:
        return self._fits[text]

    def scores(self, texts: Sequence[str]) -> Batch:
        """Give the scores of some texts, one row each."""
        if len(self._batches) > 1:
            self._batches = [type(self._batches[0]).join(self._batches)]
        return self._batches[0].take(np.array([self._rows[text] for text in texts]))
