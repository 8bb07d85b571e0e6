"""The order in which to label: each next message covers the most doubt that is still uncovered."""

import heapq
from collections.abc import Iterator

import numpy as np

from demur._utils.arrays import Floats

# Below this cosine, one message's label says nothing about another.
_UNRELATED = 0.3
# A model that is sure can be wrong, and those mistakes are the answers that customers get.
_LEAST_DOUBT = 0.25


def teaching_order(
    vectors: Floats, confidence: Floats, weights: Floats, labelled: Floats
) -> Iterator[int]:
    """Give rows, best first, by greedy facility location.

    A label covers each message in part, by their likeness. A message is worth covering by its
    weight in the traffic and the model's doubt, and only as far as `labelled` has not covered it.
    """
    likeness = _likeness(vectors, vectors)
    covered = _likeness(vectors, labelled).max(axis=1, initial=0)
    worth = (weights * (1 - confidence + _LEAST_DOUBT)).astype(np.float32)
    # A gain can only fall, so a row needs a new look only when it comes to the top.
    queue = [(-gain, row) for row, gain in enumerate(np.maximum(likeness - covered, 0) @ worth)]
    heapq.heapify(queue)
    while queue:
        row = heapq.heappop(queue)[1]
        entry = -(np.maximum(likeness[row] - covered, 0) @ worth), row
        if queue and entry > queue[0]:
            heapq.heappush(queue, entry)
        else:
            covered = np.maximum(covered, likeness[row])
            yield row


def _likeness(these: Floats, those: Floats) -> Floats:
    cosines = these @ those.T
    likeness: Floats = np.clip((cosines - _UNRELATED) / (1 - _UNRELATED), 0, 1) ** 2
    return likeness
