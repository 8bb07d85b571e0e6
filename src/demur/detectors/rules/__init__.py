"""The published rules for calling a message unknown, on the outputs of a tuned network."""

from demur.detectors.rules.adb import DecisionBoundaries
from demur.detectors.rules.doc import SigmoidThresholds
from demur.detectors.rules.lc import MeanLogit, ValidatedLogit
from demur.detectors.rules.lof import LocalOutliers
from demur.detectors.rules.msp import MaxSoftmax
from demur.detectors.rules.openmax import OpenMax
from demur.detectors.rules.protocol import Rule

RULES: dict[str, type[Rule]] = {
    "msp": MaxSoftmax,
    "doc": SigmoidThresholds,
    "openmax": OpenMax,
    "lof": LocalOutliers,
    "lc": MeanLogit,
    "lc-val": ValidatedLogit,
    "adb": DecisionBoundaries,
}
