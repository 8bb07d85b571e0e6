"""Find what is wrong in training data."""

from demur.checking.findings import Checkup, Finding
from demur.checking.run import check_examples

__all__ = ["Checkup", "Finding", "check_examples"]
