"""Similarity to each intent's nearest example and centroid under character n-gram TF-IDF."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from demur.arrays import Floats, Ints, find_sorted, rank_in_group
from demur.text.ngrams import NgramCounts

_LOOKUPS_PER_ROUND = 500_000
_VARIANT_COSINE = 0.6
_MAX_FAMILIES = 256


@dataclass(frozen=True)
class CharacterIndex:
    """An inverted index by n-gram and class, so that only shortlisted classes cost anything."""

    hashes: Ints
    idf: Floats
    """One for each hash, and a last for every n-gram that no example has."""
    keys: Ints
    """Sorted: the place of an n-gram in `hashes` × `class_count` + a class that has it."""
    class_count: Ints
    centroid_weights: Floats
    posting_starts: Ints
    posting_members: Ints
    """The place of an example within its class."""
    posting_weights: Floats

    @classmethod
    def fit(cls, counts: NgramCounts, classes: Ints) -> "CharacterIndex":
        """Index examples that are sorted by class."""
        frequencies = np.bincount(counts.matrix.indices, minlength=len(counts.hashes))
        seen = frequencies > 0
        idf = _idf(np.append(frequencies, 0), len(classes))
        postings = _weigh(counts.matrix, idf).tocsc()
        class_count = classes[-1] + 1
        posting_classes = classes.astype(np.int32)[postings.indices]
        opens_key = np.append(True, posting_classes[1:] != posting_classes[:-1])
        ngram_starts = postings.indptr[:-1][seen]
        opens_key[ngram_starts] = True
        starts = np.flatnonzero(opens_key)
        key_classes = posting_classes[starts]
        sums = np.add.reduceat(postings.data, starts)
        centroid_lengths = np.sqrt(np.bincount(key_classes, sums**2)).astype(np.float32)
        return cls(
            hashes=counts.hashes[seen],
            idf=idf[np.append(seen, True)],
            keys=(np.searchsorted(ngram_starts, starts, "right") - 1) * class_count + key_classes,
            class_count=np.asarray(class_count),
            centroid_weights=sums / centroid_lengths[key_classes],
            posting_starts=np.append(starts, postings.nnz).astype(np.int32),
            posting_members=rank_in_group(classes).astype(np.int32)[postings.indices],
            posting_weights=postings.data,
        )

    @cached_property
    def _postings(self) -> sparse.csr_array:
        matrix = sparse.csr_array((self.posting_weights, self.posting_members, self.posting_starts))
        # SciPy's products trust the indices, and these may come from a file.
        matrix.check_format()
        return matrix

    def compare(self, counts: NgramCounts, shortlist: Ints) -> Floats:
        """Give (messages, shortlist, 2): the cosine to the nearest example and to the centroid."""
        places, seen = find_sorted(self.hashes, counts.hashes)
        # An unseen n-gram matches nothing, yet counts in the length: strange text scores low.
        places = np.where(seen, places, len(self.hashes))
        weighted = _weigh(counts.matrix, self.idf[places])
        lookups = weighted.indptr[:-1].astype(np.int64) * shortlist.shape[1]
        bounds = np.flatnonzero(np.diff(lookups // _LOOKUPS_PER_ROUND)) + 1
        rounds = np.split(np.arange(len(shortlist)), bounds)
        return np.concatenate([self._compare(weighted, places, shortlist, rows) for rows in rounds])

    def _compare(
        self, weighted: sparse.csr_array, places: Ints, shortlist: Ints, messages: Ints
    ) -> Floats:
        # A row for each pair of a message and a shortlisted class.
        pairs = weighted[np.repeat(messages, shortlist.shape[1])]
        pair_classes = np.repeat(shortlist[messages].ravel(), np.diff(pairs.indptr))
        keys, held = find_sorted(self.keys, places[pairs.indices] * self.class_count + pair_classes)
        ends = np.append(0, np.cumsum(held))[pairs.indptr].astype(np.int32)
        queries = sparse.csr_array(
            (pairs.data[held], keys[held].astype(np.int32), ends), (pairs.shape[0], len(self.keys))
        )
        nearest = (queries @ self._postings).toarray().max(axis=1)
        similarities = np.column_stack([nearest, queries @ self.centroid_weights])
        return similarities.reshape(len(messages), -1, 2)


def first_variants(counts: NgramCounts, classes: Ints) -> Ints:
    """Give the first row of its class that each row is a light rewording of, or else itself."""
    idf = _idf(np.bincount(counts.matrix.indices), len(classes))
    firsts = np.arange(len(classes))
    for rows in np.split(firsts.copy(), np.flatnonzero(np.diff(classes)) + 1):
        members = _weigh(counts.matrix[rows], idf)
        # A large family of variants has a member among the first rows, which are in random order.
        alike = (members @ members[:_MAX_FAMILIES].T).toarray() > _VARIANT_COSINE
        firsts[rows] = np.where(alike.any(axis=1), rows[alike.argmax(axis=1)], rows)
    return firsts


def _idf(frequencies: Ints, texts: int) -> Floats:
    return (1 + np.log((1 + texts) / (1 + frequencies))).astype(np.float32)


def _weigh(counts: sparse.csr_array, idf: Floats) -> sparse.csr_array:
    """Give unit rows of sublinear term frequency × inverse document frequency."""
    weights = np.log(counts.data)
    weights += 1
    weights *= idf[counts.indices]
    lengths = np.sqrt(np.add.reduceat(weights**2, counts.indptr[:-1]))
    weights /= np.repeat(lengths, np.diff(counts.indptr))
    return sparse.csr_array((weights, counts.indices, counts.indptr), counts.shape)
