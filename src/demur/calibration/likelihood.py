"""Fit a few shared weights by likelihood, with a Gaussian prior for when rows are scarce.

scikit-learn's logistic regression can neither share weights across classes nor centre its
penalty away from zero, and small bots need both.
"""

import numpy as np

from demur.arrays import Bools, Floats, Ints, softmax

_MAX_STEPS = 50
_TOLERANCE = 1e-9


def fit_choice_weights(
    features: Floats, chosen: Ints, row_weights: Floats, prior: Floats, strength: float
) -> Floats:
    """Find the weights under which softmax(features @ weights) best explains each row's choice.

    `features` is (rows, options, weights). The penalty is strength / 2 × |weights − prior|².
    """
    # Relative to the chosen option, whose logit is then 0.
    relative = features.astype(np.float64)
    relative -= relative[np.arange(len(chosen)), chosen][:, None]

    def loss(weights: Floats) -> float:
        surprise = np.logaddexp.reduce(relative @ weights, axis=1)
        return float(row_weights @ surprise + strength / 2 * np.sum((weights - prior) ** 2))

    weights = prior.astype(np.float64)
    current = loss(weights)
    for _ in range(_MAX_STEPS):
        probabilities = softmax(relative @ weights)
        expected = np.einsum("ro,row->rw", probabilities, relative)
        gradient = row_weights @ expected + strength * (weights - prior)
        spread = (relative - expected[:, None]).reshape(-1, len(prior))
        spread *= np.sqrt(probabilities * row_weights[:, None]).reshape(-1, 1)
        step = np.linalg.solve(spread.T @ spread + strength * np.eye(len(prior)), gradient)
        # Newton's step can overshoot far from the optimum.
        while (after := loss(weights - step)) > current and np.abs(step).max() > _TOLERANCE:
            step /= 2
        weights, gain, current = weights - step, current - after, after
        if gain <= _TOLERANCE * max(current, 1):
            break
    return weights


def fit_log_ratio(
    features: Floats, is_unknown: Bools, evidence: float, prior: Floats, strength: float
) -> Floats:
    """Fit weights, the last an intercept, for the log likelihood ratio of unknown to known.

    Both sides weigh the same, so the share of unknowns among the rows plays no part. Together
    the rows count as `evidence` independent ones against the prior.
    """
    if is_unknown.all() or not is_unknown.any():
        return prior
    sides = is_unknown.astype(np.intp)
    options = np.zeros((len(sides), 2, len(prior)))
    options[:, 1, :-1], options[:, 1, -1] = features, 1
    row_weights = evidence / 2 / np.bincount(sides)[sides]
    return fit_choice_weights(options, sides, row_weights, prior, strength)
