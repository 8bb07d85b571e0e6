"""MSP (Hendrycks & Gimpel 2017): unknown when the top softmax probability is under 0.5."""

from dataclasses import dataclass

import numpy as np

from demur.detectors.rules.protocol import Evidence, Judgement, Outputs


@dataclass(frozen=True)
class MaxSoftmax:
    """A rule with nothing to fit."""

    @classmethod
    def fit(cls, evidence: Evidence) -> "MaxSoftmax":
        return cls()

    def judge(self, outputs: Outputs) -> Judgement:
        ordered = np.sort(outputs.logits, axis=1)
        # The log-odds against the top intent, which pass 0 where its probability passes 0.5.
        against = np.logaddexp.reduce(ordered[:, :-1], axis=1) - ordered[:, -1]
        return Judgement(outputs.logits.argmax(axis=1), against > 0, against)
