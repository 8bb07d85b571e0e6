"""Take a list of values in any form that Python users hold one."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from demur.errors import DataError


def as_column(values: Any, name: str) -> list[Any]:
    """Give a list, an array, a series or a table of one column as a list of plain values."""
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise DataError(f"{name} is {values!r:.60}. Give a list, also for one item.")
    if shape := getattr(values, "shape", None):
        if shape[1:] not in ((), (1,)):
            raise DataError(f"{name} has the shape {shape}. Give one column.")
        values = np.asarray(values, dtype=object).ravel()
    return [value.item() if isinstance(value, np.generic) else value for value in values]
