"""Fit the default method: the similarities on all rows, and their weights on unseen ones."""

import numpy as np

from demur.arrays import Bools, Floats
from demur.calibration.likelihood import FREE, NOT_POSITIVE, fit_choice_weights, fit_log_ratio
from demur.detectors.blend.detector import Blend, Head, novelty_features
from demur.detectors.blend.folds import Folds, Trial
from demur.detectors.corpus import Corpus
from demur.detectors.protocol import HeldOut, Rehearsal
from demur.encoders import Encoder
from demur.encoders.origin import centred_vectors, find_origin
from demur.progress import Progress

# Where the weights start, in the order of FEATURES, and nearly where they stay on a tiny bot.
# `benchmarks/fit_priors.py` finds them on small samples of the benchmark's train files.
INTENT_PRIOR = np.array([1.8, 2.8, 2.0, 4.6, 1.8, 6.4, 3.3, -1.3, 0.0])
NOVELTY_PRIOR = np.array([0.0, 0.0, 0.0, -1.0, 0.0, -3.8, -7.2, 0.7, 2.1])
FEW_INTENTS_PRIOR = np.array([0.0, 0.0, 0.0, -0.7, 0.0, 0.0, -8.9, 2.1, 2.0])
"""Added to the novelty prior, divided by the number of intents."""
# Hidden intents are near unknowns. With free signs, a far one could pass as more familiar.
NOVELTY_BOUNDS = [NOT_POSITIVE] * 7 + [FREE] * 2
_INTENT_PRIOR_STRENGTH = 1.0
_NOVELTY_PRIOR_STRENGTH = 0.3
_MAX_INTENT_ROWS = 20_000


def fit_blend(corpus: Corpus, encoder: Encoder, progress: Progress) -> tuple[Blend, HeldOut]:
    """Fit the detector, and give its out-of-fold results."""
    origin = find_origin(encoder)
    folds = Folds(corpus, centred_vectors(encoder.encode(corpus.texts, progress), origin))
    trial = folds.hold_out_rows(progress)
    intent_weights = fit_intent_weights(corpus, trial)
    hidden = folds.hide_intents(progress)
    head = Head(intent_weights, _fit_novelty_weights(corpus, hidden, intent_weights))
    progress("Fitting", 0, 1)
    similarities, _ = folds.fit(np.ones(len(corpus.texts), dtype=bool))
    progress("Fitting", 1, 1)
    resemblance = head.resemblance(trial.shortlist, trial.features, corpus.intent_count)
    rehearsal = Rehearsal.join([_rehearse(corpus, head, *tried) for tried in hidden])
    held_out = HeldOut(corpus.outcomes[trial.rows], trial.shortlist, resemblance, rehearsal)
    return Blend(origin, similarities, head), held_out


def _rehearse(corpus: Corpus, head: Head, trial: Trial, is_unknown: Bools) -> Rehearsal:
    resemblance = head.resemblance(trial.shortlist, trial.features, corpus.intent_count)
    best = np.arange(len(trial.rows)), resemblance.argmax(axis=1)
    truths = np.where(is_unknown, corpus.intent_count, corpus.outcomes[trial.rows])
    return Rehearsal(truths, trial.shortlist[best], resemblance[best], head.novelty(trial.features))


def fit_intent_weights(corpus: Corpus, trial: Trial) -> Floats:
    """Fit the weight of each similarity by the likelihood of held-out rows."""
    outcomes = corpus.outcomes[trial.rows]
    is_right = trial.shortlist == outcomes[:, None]
    usable = np.flatnonzero(is_right.any(axis=1) & ~corpus.contested[trial.rows])
    usable = usable[np.argsort(corpus.lots[trial.rows[usable]])[:_MAX_INTENT_ROWS]]
    if not len(usable):
        return INTENT_PRIOR
    # The number of examples that an intent was given says only so much about its traffic.
    row_weights = corpus.sizes[outcomes[usable]] ** -0.5
    return fit_choice_weights(
        trial.features[usable],
        is_right[usable].argmax(axis=1),
        row_weights / row_weights.mean(),
        INTENT_PRIOR,
        _INTENT_PRIOR_STRENGTH,
    )


def _fit_novelty_weights(
    corpus: Corpus, trials: list[tuple[Trial, Bools]], intent_weights: Floats
) -> Floats:
    prior: Floats = NOVELTY_PRIOR + FEW_INTENTS_PRIOR / corpus.intent_count
    if not trials:
        return prior
    features = np.concatenate([novelty_features(t.features, intent_weights) for t, _ in trials])
    is_unknown = np.concatenate([unknown for _, unknown in trials])
    # However many rows they have, a few intents show only a few ways of being unknown.
    variety = 10 * (corpus.intent_count - 1) ** 2 + int(corpus.sizes[-1])
    evidence = min(variety, 4 * is_unknown.sum(), 4 * (~is_unknown).sum(), len(is_unknown))
    return fit_log_ratio(
        features, is_unknown, evidence, prior, _NOVELTY_PRIOR_STRENGTH, NOVELTY_BOUNDS
    )
