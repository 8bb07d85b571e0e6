"""The scikit-learn estimator."""

import os
import warnings
from collections.abc import Iterable
from dataclasses import asdict, fields
from numbers import Integral, Real
from pathlib import Path
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from demur.arrays import Floats
from demur.data.examples import UNKNOWN
from demur.data.labels import means_unknown
from demur.errors import DataError, DemurWarning
from demur.model import Model
from demur.policy import Decision, Label
from demur.settings import AUTO, DEFAULT_METHOD, DEFAULT_UNKNOWN_RATE, Settings
from demur.storage import load_model, save_model
from demur.text.phrasing import listing
from demur.training import train
from demur.workbench import Workbench


class IntentClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Name a message's intent or say unknown, with calibrated probabilities.

    Parameters
    ----------
    encoder : a hub name or a folder; by default all-MiniLM-L6-v2, or the preset's encoder
    method : "default", or a published method such as "c-adb", which needs the `tune` extra
    unknown_rate : the share of messages expected to fit no intent, above 0 and below 1
    unknown_label : how `fit`, `predict` and `classes_` spell unknown. By default it is "unknown"
        among strings and -1 among integers. `fit` also takes None for it.
    random_state : the seed. The same rows and seed, in any order, give the same model.
    smoothing : the label smoothing α of a "c-" method, or "auto" to choose it on hidden intents
    preset : "cpu", "paper" or "paper-cpu": the encoder and the training of a published method
    layers, epochs, batch_size, learning_rate : values in place of the preset's
    quick_calibration : train no second network, and leave the probability of unknown rough
    device : "auto", "cpu", "cuda" or "mps": where a published method trains

    Attributes
    ----------
    classes_ : the intents and the unknown label, sorted; the columns of `predict_proba`
    unknown_label_ : the unknown label in use
    summary_ : accuracy, ECE and the weakest intents, measured on held-out examples
    """

    def __init__(
        self,
        encoder: str | os.PathLike[str] | None = None,
        *,
        method: str = DEFAULT_METHOD,
        unknown_rate: float = DEFAULT_UNKNOWN_RATE,
        unknown_label: Label | None = None,
        random_state: int | None = 0,
        smoothing: float | str | None = None,
        preset: str | None = None,
        layers: int | None = None,
        epochs: int | None = None,
        batch_size: int | None = None,
        learning_rate: float | None = None,
        quick_calibration: bool = False,
        device: str = AUTO,
    ) -> None:
        self.encoder = encoder
        self.method = method
        self.unknown_rate = unknown_rate
        self.unknown_label = unknown_label
        self.random_state = random_state
        self.smoothing = smoothing
        self.preset = preset
        self.layers = layers
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.quick_calibration = quick_calibration
        self.device = device

    def fit(
        self,
        X: Iterable[str],
        y: Iterable[Label | None],
        X_val: Iterable[str] = (),
        y_val: Iterable[Label | None] = (),
    ) -> "IntentClassifier":
        """Learn from messages and their intents. Examples of unknown are optional.

        A published method stops early and sets its thresholds on `X_val` and `y_val`, or else on
        a seventh of the examples. The default method learns from them as from the rest.
        """
        params = self.get_params() | {"seed": self.random_state or 0}
        settings = Settings(**{field.name: params[field.name] for field in fields(Settings)})
        (texts, labels), (checks, truths) = _pair(X, y), _pair(X_val, y_val)
        labels, unknown = _labels(labels + truths, self.unknown_label)
        bench = Workbench(self.encoder, self.device)
        model = train(texts + checks, labels, unknown, bench, settings, validation_rows=len(checks))
        return self._adopt(model.portable())

    def predict(self, X: Iterable[str]) -> NDArray[Any]:
        """Give each message's intent, or the unknown label."""
        check_is_fitted(self)
        rounds = [prediction.outcomes for prediction in self.model_.predict(_column(X, "X"))]
        outcomes = np.concatenate([np.zeros(0, dtype=np.intp), *rounds])
        labels: NDArray[Any] = self.classes_[np.argsort(self._outcomes)[outcomes]]
        return labels

    def predict_proba(self, X: Iterable[str]) -> Floats:
        """Give each message's probability of each of `classes_`. A row sums to 1."""
        check_is_fitted(self)
        rounds = [p.probabilities[:, self._outcomes] for p in self.model_.predict(_column(X, "X"))]
        return np.concatenate([np.zeros((0, len(self.classes_))), *rounds])

    @overload
    def decide(self, text: str) -> Decision: ...  # type: ignore[overload-overlap]
    @overload
    def decide(self, text: Iterable[str]) -> list[Decision]: ...
    def decide(self, text: str | Iterable[str]) -> Decision | list[Decision]:
        """Say whether to answer, clarify or fall back, for a message or for each of several."""
        check_is_fitted(self)
        if isinstance(text, str):
            return next(self.model_.decide([text]))
        return list(self.model_.decide(_column(text, "text")))

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the model to a folder that is new, empty, or holds an older model."""
        check_is_fitted(self)
        save_model(self.model_, Path(folder).expanduser())

    @classmethod
    def load(cls, folder: str | os.PathLike[str]) -> "IntentClassifier":
        """Read a model that `save` or `demur train` wrote. It needs no network."""
        model = load_model(Path(folder).expanduser())
        params = asdict(model.settings)
        params["random_state"] = params.pop("seed")
        if model.unknown_label not in (UNKNOWN, -1):
            params["unknown_label"] = model.unknown_label
        return cls(model.encoder.portable().settings.name, **params)._adopt(model)

    def _adopt(self, model: Model) -> "IntentClassifier":
        labels = np.array([*model.intents, model.unknown_label])
        # scikit-learn's metrics take the columns of predict_proba to be in sorted order.
        self._outcomes = np.argsort(labels)
        self.classes_ = labels[self._outcomes]
        self.unknown_label_ = model.unknown_label
        self.summary_ = model.summary
        self.model_ = model
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        return tags


def _column(values: Any, name: str) -> list[Any]:
    """Give a list, an array, a series or a table of one column as a list of plain values."""
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise DataError(f"{name} is {values!r:.60}. Give a list, also for one item.")
    if shape := getattr(values, "shape", None):
        if shape[1:] not in ((), (1,)):
            raise DataError(f"{name} has the shape {shape}. Give one column.")
        values = np.asarray(values).ravel()
    return [value.item() if isinstance(value, np.generic) else value for value in values]


def _pair(X: Any, y: Any) -> tuple[list[Any], list[Any]]:
    texts, labels = _column(X, "X"), _column(y, "y")
    if len(texts) != len(labels):
        raise DataError(f"There are {len(texts)} messages and {len(labels)} labels.")
    return texts, labels


def _labels(y: list[Any], unknown_label: Label | None) -> tuple[list[Label], Label]:
    """Give labels that are all strings or all integers, and the unknown label of that kind."""
    labels = [*y, *_column([unknown_label], "unknown_label")]
    for row, label in enumerate(labels):
        if isinstance(label, Real) and float(label).is_integer():
            labels[row] = int(float(label)) if not isinstance(label, Integral) else int(label)
        elif label is not None and not isinstance(label, str):
            raise DataError(f"Label {row} is {label!r:.60}. Give a string or an integer.")
    kinds = {isinstance(label, str) for label in labels if label is not None}
    if len(kinds) > 1:
        raise DataError("The labels, with unknown_label, must be all strings or all integers.")
    if (unknown := labels.pop()) is None:
        unknown = -1 if kinds == {False} else UNKNOWN
        others = set(labels) - {unknown}
        if alike := sorted(
            name for name in others if isinstance(name, str) and means_unknown(name)
        ):
            warnings.warn(
                f"{listing(alike)} is learned as an intent. If it means unknown, pass "
                f"unknown_label={alike[0]!r}.",
                DemurWarning,
                stacklevel=3,
            )
    return [unknown if label is None else label for label in labels], unknown
