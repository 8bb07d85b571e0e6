"""Run a model over labelled messages, and gather what `demur evaluate` shows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, get_args

import numpy as np

from demur.calibration import expected_calibration_error
from demur.evaluation.metrics import Figures, measure, outcome_table
from demur.model import Model
from demur.policy import Action, Label
from demur.progress import Progress, silent


@dataclass(frozen=True)
class OutcomeFigures:
    """How one intent fared. The intent None is unknown."""

    intent: Label | None
    precision: float | None
    recall: float | None
    f1: float | None
    inside_boundary: float | None
    """The share of its messages that were not called unknown: low if its boundary is too tight."""
    support: int


@dataclass(frozen=True)
class Assessment:
    """A model's figures on some labelled messages."""

    examples: int
    unknown_examples: int
    figures: Figures
    ece_before_scaling: float | None
    """The ECE without temperature scaling, for a method that has that step."""
    actions: dict[str, float]
    """The share of messages that got each action."""
    answer_error: float | None
    """The share of answers that were wrong."""
    per_intent: list[OutcomeFigures]
    unseen_labels: dict[str, int]
    """The labels that the model never learned, which count as unknown, with their rows."""

    def to_dict(self) -> dict[str, Any]:
        """Give the object that `demur evaluate --json` prints."""
        content = asdict(self)
        return {**content.pop("figures"), **content}


def assess(
    model: Model, texts: Sequence[str], labels: Sequence[str | None], progress: Progress = silent
) -> Assessment:
    """Score a model. The label None is unknown, and so is any that the model never learned."""
    unknown = len(model.intents)
    outcome_of: dict[str | None, int] = {str(name): i for i, name in enumerate(model.intents)}
    outcome_of |= {None: unknown, str(model.unknown_label): unknown}
    truths = np.array([outcome_of.get(label, unknown) for label in labels])
    rounds, unscaled, actions = [], [], []
    for prediction in model.predict(texts):
        chosen = np.arange(len(prediction.outcomes)), prediction.outcomes
        probabilities = prediction.probabilities
        rounds.append((prediction.outcomes, probabilities[chosen], probabilities[:, -1].copy()))
        if prediction.unscaled is not None:
            unscaled.append(prediction.unscaled[chosen])
        actions += [decision.action for decision in model.decide_on(prediction)]
        progress("Predicting", len(actions), len(texts))
    outcomes, confidence, unknown_probability = map(np.concatenate, zip(*rounds, strict=True))
    right = outcomes == truths
    wrong_answers = ~right[np.array(actions) == "answer"]
    table = outcome_table(truths, outcomes, unknown).tolist()
    before = expected_calibration_error(np.concatenate(unscaled), right) if unscaled else None
    return Assessment(
        examples=len(texts),
        unknown_examples=int(np.sum(truths == unknown)),
        figures=measure(truths, outcomes, confidence, unknown_probability, unknown),
        ece_before_scaling=before,
        actions={action: actions.count(action) / len(actions) for action in get_args(Action)},
        answer_error=float(wrong_answers.mean()) if len(wrong_answers) else None,
        per_intent=[
            _outcome_figures(intent, row)
            for intent, row in zip([*model.intents, None], table, strict=True)
        ],
        unseen_labels=dict(Counter(str(label) for label in labels if label not in outcome_of)),
    )


def _outcome_figures(intent: Label | None, row: list[float]) -> OutcomeFigures:
    precision, recall, f1, inside = (None if np.isnan(share) else share for share in row[:4])
    return OutcomeFigures(intent, precision, recall, f1, inside, int(row[4]))
