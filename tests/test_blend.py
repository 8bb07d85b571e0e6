"""The default method's parts, against independent implementations."""

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.kernel_ridge import KernelRidge as ReferenceRidge
from sklearn.metrics.pairwise import cosine_similarity, rbf_kernel

from demur import IntentClassifier
from demur.arrays import unit_rows
from demur.detectors.blend import similarities
from demur.detectors.blend.characters import CharacterIndex, first_variants
from demur.detectors.blend.neighbours import Neighbours
from demur.detectors.blend.ridge import KernelRidge
from demur.text.ngrams import count_ngrams

RANDOM = np.random.default_rng(0)
CLASSES = np.repeat([0, 1, 2], [40, 3, 17])
VECTORS = unit_rows(RANDOM.normal(size=(60, 8)) + np.eye(8)[CLASSES]).astype(np.float32)
QUERIES = unit_rows(RANDOM.normal(size=(5, 8))).astype(np.float32)
EVERY_CLASS = np.tile([0, 1, 2], (5, 1))
TEXTS = ["book the flight", "flight to rome", "lost bag", "bag gone gone", "héllo 你好吗"]


def test_ngram_counts_match_scikit_learn():
    ours = count_ngrams(TEXTS).matrix.toarray()
    theirs = CountVectorizer(analyzer="char_wb", ngram_range=(2, 5)).fit_transform(TEXTS).toarray()
    assert sorted(map(tuple, ours.T)) == sorted(map(tuple, theirs.T))


def test_character_similarities_match_scikit_learn():
    classes, queries = np.array([0, 0, 1, 1, 2]), ["the bag", "rome flight", "gone", "book", "to"]
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    examples, asked = vectorizer.fit_transform(TEXTS).toarray(), vectorizer.transform(queries)
    index = CharacterIndex.fit(count_ngrams(TEXTS), classes)
    ours = index.compare(count_ngrams(queries), EVERY_CLASS)
    for label in range(3):
        members = examples[classes == label]
        assert ours[:, label, 0] == pytest.approx((asked @ members.T).max(axis=1), abs=1e-5)
        centroid = cosine_similarity(asked, members.mean(axis=0, keepdims=True))[:, 0]
        assert ours[:, label, 1] == pytest.approx(centroid, abs=1e-5)
    strange = index.compare(count_ngrams(["the bag zzzzqq"]), EVERY_CLASS[:1])
    assert strange[0, 1, 0] < 0.8 * ours[0, 1, 0]


def test_variants_of_a_phrase_are_grouped_within_their_intent():
    texts = ["cancel my flight", "void it", "cancel my flight now", "cancel my flight please"]
    assert first_variants(count_ngrams(texts), np.array([0, 0, 0, 1])).tolist() == [0, 1, 0, 3]


def test_neighbours_match_brute_force():
    fitted = Neighbours.fit(VECTORS, CLASSES, np.ones(60, dtype=bool), 3)
    ours = fitted.compare(QUERIES, fitted.whiten(QUERIES), EVERY_CLASS)
    for label in range(3):
        members = VECTORS[label == CLASSES]
        plain = np.sort(QUERIES @ members.T)
        whitened = np.sort(fitted.whiten(QUERIES) @ fitted.whiten(members).T)
        expected = [plain[:, -5:].mean(axis=1), whitened[:, -5:].mean(axis=1), whitened[:, -1]]
        assert ours[:, label] == pytest.approx(np.column_stack(expected), abs=1e-5)


def test_ridge_matches_scikit_learn():
    # On unit vectors, exp(2 (cosine − 1)) is the RBF kernel with gamma 1.
    reference = ReferenceRidge(alpha=0.1, kernel="rbf", gamma=1).fit(VECTORS, np.eye(3)[CLASSES])
    ours = KernelRidge.fit(VECTORS, CLASSES, np.ones(60, dtype=bool)).compare(QUERIES, EVERY_CLASS)
    assert ours == pytest.approx(reference.predict(QUERIES), abs=1e-4)


def test_ridge_on_landmarks_solves_the_nystrom_equations():
    is_landmark = np.arange(60) % 3 == 0
    landmarks = VECTORS[is_landmark].astype(float)
    kernel = rbf_kernel(VECTORS.astype(float), landmarks, gamma=1)
    system = kernel.T @ kernel + 0.1 * rbf_kernel(landmarks, gamma=1)
    weights = np.linalg.solve(system, kernel.T @ np.eye(3)[CLASSES])
    ours = KernelRidge.fit(VECTORS, CLASSES, is_landmark).compare(QUERIES, EVERY_CLASS)
    assert ours == pytest.approx(rbf_kernel(QUERIES, landmarks, gamma=1) @ weights, abs=5e-3)


def test_the_caps_bound_what_a_prediction_touches(travel, tiny_encoder, monkeypatch):
    monkeypatch.setattr(similarities, "MAX_KEPT", 4)
    texts = travel.texts
    labels = [f"{label} {row % 2}" for row, label in enumerate(travel.labels)]
    model = IntentClassifier(tiny_encoder).fit(texts, labels)
    assert len(model.model_.detector.similarities.neighbours.vectors) == 32 * 4
    probabilities = model.predict_proba(["my bag is lost again"])[0]
    assert probabilities.sum() == pytest.approx(1)
    assert probabilities.min() > 0
    assert max(np.unique(probabilities, return_counts=True)[1]) == 32 - similarities.SHORTLIST
