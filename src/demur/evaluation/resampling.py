"""How far a figure would move on another sample of the same size."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Interval(NamedTuple):
    """A figure and the ends of its interval."""

    value: float
    low: float
    high: float


def bootstrap_interval(
    statistic: Callable[..., float],
    *columns: ArrayLike,
    level: float = 0.95,
    resamples: int = 300,
    seed: int = 0,
) -> Interval:
    """Resample the rows of some columns together, and give `statistic(*columns)` an interval.

    The percentiles are shifted by the resamples' bias, since resampling inflates a calibration
    error so far that a plain percentile interval often misses the figure itself.
    """
    arrays = [np.asarray(column) for column in columns]
    if len({len(array) for array in arrays}) != 1 or not len(arrays[0]):
        raise ValueError("Give one or more columns, not empty, and of one length.")
    if not 0 < level < 1 or resamples < 1:
        raise ValueError("level must be between 0 and 1, and resamples at least 1.")
    value, random, size = float(statistic(*arrays)), np.random.default_rng(seed), len(arrays[0])
    draws = (random.integers(size, size=size) for _ in range(resamples))
    values = [statistic(*(array[rows] for array in arrays)) for rows in draws]
    low, middle, high = np.quantile(values, [(1 - level) / 2, 0.5, (1 + level) / 2]).tolist()
    return Interval(value, value + low - middle, value + high - middle)
