"""Scores → probabilities that mean what they say, and the measures of how well they do."""

from demur.calibration.reliability import (
    ReliabilityBins,
    expected_calibration_error,
    maximum_calibration_error,
    reliability_bins,
)
from demur.calibration.scoring import brier_score, log_loss

__all__ = [
    "ReliabilityBins",
    "brier_score",
    "expected_calibration_error",
    "log_loss",
    "maximum_calibration_error",
    "reliability_bins",
]
