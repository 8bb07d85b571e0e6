"""Find the default method's prior weights, on small bots sampled from the benchmark's train files.

Usage: python benchmarks/fit_priors.py DATA_DIR
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from demur.arrays import unit_rows
from demur.calibration.likelihood import fit_choice_weights, fit_log_ratio
from demur.data import read_examples
from demur.detectors.blend.detector import novelty_features
from demur.detectors.blend.folds import Folds
from demur.detectors.blend.similarities import FEATURES, SHORTLIST
from demur.detectors.corpus import Corpus
from demur.encoders import load_encoder
from demur.encoders.cache import CachedEncoder
from demur.encoders.origin import find_origin
from demur.experiments.datasets import cache_folder
from demur.text.ngrams import count_ngrams
from demur.text.normalization import prepare

INTENT_COUNTS = (1, 2, 3, 5, 8, SHORTLIST)
EXAMPLE_RANGES = ((1, 5), (3, 15), (5, 40))
REPEATS = 4
TRIED = 100


def sample_bots(path, random):
    """Give a corpus, messages and their outcomes. Half of the messages are of other intents."""
    texts_of = defaultdict(list)
    for row in read_examples(path).rows:
        texts_of[row.label].append(prepare(row.text))
    for intents in INTENT_COUNTS * REPEATS:
        for fewest, most in EXAMPLE_RANGES:
            pools = [random.permutation(texts_of[name]) for name in random.permutation([*texts_of])]
            sizes = np.exp(random.uniform(np.log(fewest), np.log(most + 1), intents)).astype(int)
            taught = [
                (text, i)
                for i, size in enumerate(sizes)
                for text in pools[i][: min(size, len(pools[i]) // 2)]
            ]
            drawn = [
                *random.integers(0, intents, TRIED),
                *random.integers(intents, len(pools), TRIED),
            ]
            # The last texts of a pool are never taught.
            texts = [pools[i][-1 - random.integers(len(pools[i]) // 2)] for i in drawn]
            corpus = Corpus.build(*zip(*taught, strict=True), intents, seed=0)
            yield corpus, texts, np.minimum(drawn, intents)


def main(data):
    encoder = CachedEncoder(load_encoder(), cache_folder())
    origin, random = find_origin(encoder), np.random.default_rng(0)
    trials = []
    for name in ("banking", "oos", "stackoverflow"):
        for corpus, texts, outcomes in sample_bots(data / name / "train.tsv", random):
            folds = Folds(corpus, unit_rows(encoder.encode(corpus.texts) - origin))
            similarities, _ = folds.fit(np.ones(len(corpus.texts), dtype=bool))
            vectors = unit_rows(encoder.encode(texts) - origin)
            _, features = similarities.compare(vectors, count_ngrams(texts))
            trials.append((features, outcomes, outcomes == corpus.intent_count))

    # Bots with fewer intents are padded with options that no weights can make likely.
    known = [features[~unknown] for features, _, unknown in trials]
    padded = np.full((sum(map(len, known)), SHORTLIST, len(FEATURES)), -10.0)
    padded[:, :, -2:] = 0
    for features, end in zip(known, np.cumsum([len(rows) for rows in known]), strict=True):
        padded[end - len(features) : end, : features.shape[1]] = features
    chosen = np.concatenate([outcomes[~unknown] for _, outcomes, unknown in trials])
    zeros = np.zeros(len(FEATURES))
    intent = fit_choice_weights(padded, chosen, np.ones(len(chosen)), zeros, strength=5)

    best = np.concatenate([novelty_features(features, intent) for features, _, _ in trials])
    unknown = np.concatenate([unknown for _, _, unknown in trials])
    novelty = fit_log_ratio(best, unknown, len(unknown), zeros, strength=5)
    print("INTENT_PRIOR =", intent.round(1).tolist())
    print("NOVELTY_PRIOR =", novelty.round(1).tolist())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
