"""Group messages into themes, each with its telling words and its typical messages."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import log

import numpy as np
from sklearn.cluster import AgglomerativeClustering
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from demur._utils.arrays import Floats, Ints, unit_rows
from demur.text.normalization import WORD, prepare

# Clustering takes memory by the square of the messages.
_MAX_CLUSTERED = 2500
_MAX_DISTANCE = 0.65
_KEYWORDS, _TYPICAL, _PHRASE_CHARACTERS = 4, 4, 40
_DULL_WORDS = ENGLISH_STOP_WORDS | {"ll", "ve", "don", "didn", "doesn", "isn", "does", "did"}


@dataclass(frozen=True)
class Theme:
    """Some messages that are alike."""

    rows: Ints
    keywords: list[str]
    """The telling words that they share, or else the start of the most typical message."""
    typical: list[str]


def find_themes(texts: Sequence[str], vectors: Floats, most: int = 20) -> list[Theme]:
    """Give the largest themes. A message that is like few others is in none."""
    if len(texts) < 2:
        return []
    vectors = unit_rows(vectors.astype(np.float32))
    sample = np.random.default_rng(0).permutation(len(texts))[:_MAX_CLUSTERED]
    clustering = AgglomerativeClustering(
        None, metric="precomputed", linkage="average", distance_threshold=_MAX_DISTANCE
    )
    groups = np.full(len(texts), -1)
    groups[sample] = clustering.fit_predict(np.maximum(1 - vectors[sample] @ vectors[sample].T, 0))
    # A group's mean vector gives a message's mean cosine to its members, as the linkage does.
    means = np.stack([vectors[groups == group].mean(axis=0) for group in range(groups.max() + 1)])
    for rows in np.array_split(np.flatnonzero(groups < 0), len(texts) // _MAX_CLUSTERED + 1):
        cosines = vectors[rows] @ means.T
        groups[rows] = np.where(cosines.max(axis=1) > 1 - _MAX_DISTANCE, cosines.argmax(axis=1), -1)
    return describe_themes(texts, vectors, groups, most)


def describe_themes(
    texts: Sequence[str], vectors: Floats, groups: Ints, most: int = 20
) -> list[Theme]:
    """Give the largest of some groups of messages as themes. The group -1 is none."""
    sizes = np.bincount(groups[groups >= 0])
    words = [set(WORD.findall(prepare(text))) - _DULL_WORDS for text in texts]
    spread = Counter(word for of_text in words for word in of_text)
    themes = []
    for group in np.argsort(-sizes, kind="stable")[:most]:
        if sizes[group] < (2 if len(texts) < 100 else 3):
            break
        rows = np.flatnonzero(groups == group)
        members = unit_rows(vectors[rows].astype(np.float32))
        rows = rows[np.argsort(-members @ members.mean(axis=0), kind="stable")]
        uses = Counter(w for row in rows for w in words[row] if len(w) > 1 or not w.isascii())
        common = (word for word in uses if uses[word] >= max(2, len(rows) / 10))
        ranked = sorted(common, key=lambda w: (-uses[w] * log(1 + len(texts) / spread[w]), w))
        spelling = {prepare(texts[row]): texts[row] for row in rows[:200]}
        keywords = ranked[:_KEYWORDS] or [" ".join(texts[rows[0]].split())[:_PHRASE_CHARACTERS]]
        themes.append(Theme(rows, keywords, [*spelling.values()][:_TYPICAL]))
    return themes
