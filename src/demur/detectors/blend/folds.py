"""Similarities of rows that the fit has not seen: held-out rows, and rows of hidden intents."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
from threadpoolctl import threadpool_limits

from demur.arrays import Bools, Floats, Ints, rank_in_group
from demur.detectors.blend.characters import first_variants
from demur.detectors.blend.similarities import FEATURES, SHORTLIST, Similarities
from demur.detectors.corpus import FOLDS, Corpus
from demur.parallel import in_threads, usable_cores
from demur.progress import Progress
from demur.text.ngrams import count_ngrams

MAX_LANDMARKS = 5000
# Ten fits only set a few weights, so they get by on fewer, at a quarter of the cost.
_MAX_FOLD_LANDMARKS = 2500
# Each fit in progress holds a copy of the corpus.
_MAX_FITS_AT_ONCE = 2
# Ten weights gain nothing from more rows than this on each side of a fold.
_MAX_NOVELTY_ROWS = 1500
_ROWS_PER_ROUND = 2048


@dataclass(frozen=True)
class Trial:
    """Some rows' shortlists, as outcomes of the whole corpus, and their similarities."""

    rows: Ints
    shortlist: Ints
    features: Floats


class Folds:
    """Fit the similarities on parts of a corpus, and try them on the rest."""

    def __init__(self, corpus: Corpus, vectors: Floats) -> None:
        self.corpus = corpus
        self._vectors = vectors
        self._counts = count_ngrams(corpus.texts)
        # Landmarks go round the intents, so that a small intent has its share.
        turns = np.lexsort((corpus.lots, rank_in_group(corpus.outcomes)))
        self._turns = np.argsort(turns)

    @cached_property
    def _row_folds(self) -> Ints:
        """Keep variants of one phrase in one fold: users will not stay as close as they do."""
        outcomes, dealt = self.corpus.outcomes, self.corpus.row_folds()
        grouped = dealt[first_variants(self._counts, outcomes)]
        # An intent that is all one phrase must still stand in every fit.
        is_spread = np.bincount(outcomes, grouped != grouped[np.searchsorted(outcomes, outcomes)])
        return np.where(is_spread[outcomes] > 0, grouped, dealt)

    def fit(self, rows: Bools) -> tuple[Similarities, Ints]:
        """Fit on some rows, and give the outcome that each class of that fit stands for."""
        outcomes, classes = np.unique(self.corpus.outcomes[rows], return_inverse=True)
        whole = rows.all()
        is_landmark = self._turns[rows] < (MAX_LANDMARKS if whole else _MAX_FOLD_LANDMARKS)
        is_landmark[0] |= not is_landmark.any()
        _, phrases, copies = np.unique(
            self.corpus.lots[rows], return_inverse=True, return_counts=True
        )
        similarities = Similarities.fit(
            self._vectors if whole else self._vectors[rows],
            self._counts if whole else self._counts.take(np.flatnonzero(rows)),
            classes,
            is_landmark,
            copies[phrases],
            int(np.sum(outcomes < self.corpus.intent_count)),
        )
        return similarities, outcomes

    def hold_out_rows(self, progress: Progress) -> Trial:
        """Try each row against a fit on the other four fifths of every intent."""
        folds = self._row_folds
        width = min(SHORTLIST, int(np.count_nonzero(self.corpus.sizes)))
        nothing = np.zeros(0, dtype=np.intp)
        trials = [
            Trial(nothing, nothing.reshape(0, width), np.zeros((0, width, len(FEATURES)), "f"))
        ]
        splits = [(folds != fold, np.flatnonzero(folds == fold)) for fold in range(FOLDS)]
        for of_fold in self._try_all(splits, "Holding out examples", progress):
            trials += of_fold
        return Trial(*(np.concatenate([getattr(t, f.name) for t in trials]) for f in fields(Trial)))

    def hide_intents(self, progress: Progress) -> list[tuple[Trial, Bools]]:
        """Try fits that lack a fifth of the intents, and say which rows are unknown to them."""
        corpus = self.corpus
        row_folds, intent_folds = self._row_folds, corpus.intent_folds()[corpus.outcomes]
        splits, unknowns = [], []
        for fold in range(FOLDS):
            hidden, held_out = intent_folds == fold, row_folds == fold
            unknown = hidden | (corpus.outcomes == corpus.intent_count)
            sides = (held_out & ~unknown, hidden | (held_out & unknown))
            tried = np.concatenate([self._sample(side & ~corpus.contested) for side in sides])
            splits.append((~hidden & ~held_out, tried))
            unknowns.append(unknown)
        results = zip(self._try_all(splits, "Hiding intents", progress), unknowns, strict=True)
        return [(trial, unknown[trial.rows]) for trials, unknown in results for trial in trials]

    def _try_all(
        self, splits: Sequence[tuple[Bools, Ints]], step: str, progress: Progress
    ) -> list[list[Trial]]:
        threads, results = min(usable_cores(), _MAX_FITS_AT_ONCE), []
        with threadpool_limits(usable_cores() // threads, "blas"):
            for trials in in_threads(lambda split: self._try(*split), splits, threads):
                results.append(trials)
                progress(step, len(results), len(splits))
        return results

    def _sample(self, rows: Bools) -> Ints:
        candidates = np.flatnonzero(rows)
        return candidates[np.argsort(self.corpus.lots[candidates])[:_MAX_NOVELTY_ROWS]]

    def _try(self, fitted: Bools, tried: Ints) -> list[Trial]:
        if not len(tried):
            return []
        similarities, outcomes = self.fit(fitted)
        trials = []
        for start in range(0, len(tried), _ROWS_PER_ROUND):
            rows = tried[start : start + _ROWS_PER_ROUND]
            shortlist, features = similarities.compare(self._vectors[rows], self._counts.take(rows))
            trials.append(Trial(rows, outcomes[shortlist], features))
        return trials
