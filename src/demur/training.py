"""Examples → a trained model."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from demur.calibration import expected_calibration_error
from demur.detectors.blend.fitting import fit_blend
from demur.detectors.corpus import Corpus
from demur.detectors.memory import Memory
from demur.detectors.protocol import HeldOut
from demur.encoders import Encoder
from demur.errors import DataError, DemurWarning
from demur.model import Model, check_messages
from demur.policy import Label
from demur.progress import Progress, silent
from demur.settings import Settings
from demur.text.lexicon import Lexicon, common_words
from demur.text.normalization import prepare, tidy
from demur.text.phrasing import count, listing, quote

_FEWEST_INTENTS = 4
_FEWEST_EXAMPLES = 3


def train(
    texts: Sequence[str],
    labels: Sequence[Label],
    unknown_label: Label,
    encoder: Encoder,
    settings: Settings,
    progress: Progress = silent,
    place_of: Callable[[int], str] = "row {}".format,
) -> Model:
    """Train a model. Warnings name an example by `place_of` its index."""
    check_messages(texts)
    prepared = [prepare(text) for text in texts]
    if blank := [row for row, text in enumerate(prepared) if not text]:
        places = listing(map(place_of, blank))
        _warn(f"Left out {count(len(blank), 'example')} with no text: {places}.")
    rows = [row for row, text in enumerate(prepared) if text]
    intents = sorted({labels[row] for row in rows} - {unknown_label})
    if not intents:
        raise DataError("There is no example of a known intent. Give at least one to train on.")
    outcome_of = {label: index for index, label in enumerate([*intents, unknown_label])}
    outcomes = [outcome_of[labels[row]] for row in rows]
    corpus = Corpus.build([prepared[row] for row in rows], outcomes, len(intents), settings.seed)
    contested = [rows[index] for index in np.flatnonzero(corpus.contested[corpus.positions])]
    _warn_of_conflicts(contested, texts, labels, place_of)
    _warn_of_scarcity(corpus, intents)

    detector, held_out = fit_blend(corpus, encoder, progress)
    return Model(
        intents=intents,
        unknown_label=unknown_label,
        settings=settings,
        encoder=encoder,
        lexicon=Lexicon(common_words(corpus.texts), encoder.count_pieces),
        memory=Memory.of([texts[row] for row in rows], outcomes),
        detector=detector,
        summary=_summarize(corpus, held_out, intents),
    )


def _warn(message: str) -> None:
    warnings.warn(message, DemurWarning, stacklevel=4)


def _warn_of_conflicts(
    rows: list[int], texts: Sequence[str], labels: Sequence[Label], place_of: Callable[[int], str]
) -> None:
    rows_of = defaultdict(list)
    for row in rows:
        rows_of[prepare(texts[row])].append(row)
    conflicts = [
        f"{quote(tidy(texts[same[0]]))} is "
        + listing(f"{labels[row]} at {place_of(row)}" for row in same)
        for same in rows_of.values()
    ]
    if conflicts:
        _warn(
            f"The same text stands under different labels in {count(len(conflicts), 'case')}: "
            f"{listing(conflicts, most=20, separator='; ')}. The labels share its probability. "
            "Keep one, or merge the intents."
        )


def _warn_of_scarcity(corpus: Corpus, intents: list[Label]) -> None:
    if len(intents) < _FEWEST_INTENTS:
        _warn(
            f"With only {count(len(intents), 'intent')}, the probabilities are rough: they rest "
            "on defaults more than on your data. Add intents, or examples labelled as unknown."
        )
    if small := [intents[index] for index in np.flatnonzero(corpus.sizes[:-1] < _FEWEST_EXAMPLES)]:
        _warn(
            f"The probabilities are rough for {count(len(small), 'intent')} with fewer than "
            f"{_FEWEST_EXAMPLES} different examples: {listing(small)}. Aim for ten or more each."
        )


def _summarize(corpus: Corpus, held_out: HeldOut, intents: list[Label]) -> dict[str, Any]:
    """Measure how well the held-out examples of the known intents were told apart."""
    truths = corpus.outcomes[held_out.rows]
    known = truths < len(intents)
    truths, resemblance = truths[known], held_out.resemblance[known]
    guesses = held_out.candidates[known][np.arange(len(truths)), resemblance.argmax(axis=1)]
    right = guesses == truths
    mistakes = defaultdict(list)
    for truth, guess in zip(truths[~right], guesses[~right], strict=True):
        mistakes[truth].append(guess)
    tried = np.bincount(truths, minlength=len(intents))
    names = [*intents, None]
    weakest = [
        {
            "intent": intents[index],
            "examples": int(corpus.sizes[index]),
            "recall": float(1 - len(wrong) / tried[index]),
            "mistaken_for": names[np.bincount(wrong).argmax()],
        }
        for index, wrong in sorted(mistakes.items())
    ]
    return {
        "examples": len(corpus.positions),
        "unknown_examples": int(np.sum(corpus.outcomes[corpus.positions] == len(intents))),
        "held_out": len(truths),
        "accuracy": float(right.mean()) if len(truths) else None,
        "ece": expected_calibration_error(resemblance.max(axis=1), right) if len(truths) else None,
        "weakest": sorted(weakest, key=lambda entry: entry["recall"])[:5],
    }
