"""Scores → probabilities that mean what they say, and the measures of how well they do."""

from demur.calibration.reliability import (
    ReliabilityBins,
    expected_calibration_error,
    reliability_bins,
)

__all__ = ["ReliabilityBins", "expected_calibration_error", "reliability_bins"]
