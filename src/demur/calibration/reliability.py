"""Reliability bins and the expected calibration error (Guo et al. 2017)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from demur.arrays import Floats, Ints


@dataclass(frozen=True)
class ReliabilityBins:
    """The count, mean confidence and accuracy of each bin. An empty bin has zeros."""

    counts: Ints
    confidence: Floats
    accuracy: Floats


def reliability_bins(confidence: ArrayLike, correct: ArrayLike, bins: int = 15) -> ReliabilityBins:
    """Sort results into equal-width bins of confidence, each closed on the right."""
    stated, right = np.asarray(confidence, dtype=float), np.asarray(correct, dtype=float)
    if stated.ndim != 1 or stated.shape != right.shape or not len(stated):
        raise ValueError("confidence and correct must be flat, not empty, and of one length.")
    if bins < 1 or not np.all((stated >= 0) & (stated <= 1)):
        raise ValueError("bins must be at least 1, and each confidence between 0 and 1.")
    places = np.searchsorted(np.arange(1, bins) / bins, stated)
    counts = np.bincount(places, minlength=bins)
    means = (
        np.bincount(places, values, bins) / np.maximum(counts, 1) for values in (stated, right)
    )
    return ReliabilityBins(counts, *means)


def expected_calibration_error(confidence: ArrayLike, correct: ArrayLike, bins: int = 15) -> float:
    """Give the mean gap between confidence and accuracy, weighted by each bin's count."""
    binned = reliability_bins(confidence, correct, bins)
    return float(np.average(np.abs(binned.confidence - binned.accuracy), weights=binned.counts))
