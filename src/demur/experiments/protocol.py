"""One run of the open-intent protocol: train on some intents, and test on all."""

from dataclasses import dataclass

import numpy as np

from demur.data import Example
from demur.data.examples import UNKNOWN
from demur.encoders import Encoder
from demur.errors import DemurError
from demur.evaluation.assessment import Assessment, assess
from demur.experiments.datasets import Dataset
from demur.progress import Progress, silent
from demur.settings import Settings
from demur.training import train


@dataclass(frozen=True)
class Run:
    """A cell of the benchmark, the split that is scored, and the settings with their seed."""

    dataset: Dataset
    known_ratio: float
    split: str
    settings: Settings

    def __post_init__(self) -> None:
        if not 0 < self.known_ratio <= 1 or not self.known_intents():
            raise DemurError(
                f"The ratio {self.known_ratio} draws no intents from {self.dataset.name}. Give a "
                "share up to 1, such as 0.25."
            )
        if self.split not in ("dev", "test"):
            raise DemurError(f"The split to score is dev or test, not {self.split!r}.")

    def known_intents(self) -> set[str]:
        """Draw the intents that the run may learn."""
        intents = self.dataset.splits["train"].intents
        # Unlike the newer generators, this one's draws never change with NumPy's version.
        order = np.random.RandomState(self.settings.seed).permutation(len(intents))
        return {intents[index] for index in order[: round(self.known_ratio * len(intents))]}

    def training_rows(self) -> list[Example]:
        """Give the known intents' train rows, and their dev rows unless those are scored."""
        known = self.known_intents()
        splits = ["train", "dev"] if self.split == "test" else ["train"]
        return [row for s in splits for row in self.dataset.splits[s].rows if row.label in known]


def perform(run: Run, encoder: Encoder, progress: Progress = silent) -> Assessment:
    """Train and score through the same code as `demur train` and `demur evaluate`."""
    rows, scored = run.training_rows(), run.dataset.splits[run.split]
    texts, labels = [row.text for row in rows], [str(row.label) for row in rows]
    model = train(texts, labels, UNKNOWN, encoder, run.settings, progress)
    return assess(model, scored.texts, scored.labels, progress)
