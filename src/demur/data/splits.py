"""Tell train, dev and test apart, and choose among them."""

import re
from collections.abc import Collection
from pathlib import PurePosixPath

from demur.errors import DataError

SPLITS = ("train", "dev", "test")
ALL = "all"
_NAMES = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("dev", "val", "valid", "validation", "development"), "dev"),
    **dict.fromkeys(("test", "tests", "testing", "eval"), "test"),
}
# What a purpose falls back on when the data lacks its split. None stands for unmarked rows.
_PREFERENCES: dict[str, list[set[str | None]]] = {
    "train": [{"train", None}, {"dev"}],
    "dev": [{"dev"}, {None}, {"train"}],
    "test": [{"test"}, {"dev"}, {"train", None}],
}


def split_named(name: str) -> str | None:
    """Give the split that a name is, as `validation` or CLINC's `oos_val` is."""
    return _NAMES.get(name.strip().lower().removeprefix("oos_"))


def split_within(name: str) -> str | None:
    """Give the one split that a name mentions, as `banking_test` or `Train set` does."""
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    found = {_NAMES[word] for word in words if word in _NAMES}
    return found.pop() if len(found) == 1 else None


def split_of_file(path: PurePosixPath) -> str | None:
    """Give the split of a file by its own name, or else by the nearest folder named for one."""
    names = [split_within(path.name), *map(split_named, reversed(path.parent.parts))]
    return next(filter(None, names), None)


def choose_splits(
    present: Collection[str | None], purpose: str, demanded: str | None, name: str
) -> set[str | None]:
    """Choose what to read for a purpose, or what the user demanded. Unsplit data is read whole."""
    marked = [split for split in SPLITS if split in present]
    if demanded == ALL or not marked:
        return set(present)
    preferences: list[set[str | None]] = _PREFERENCES[demanded or purpose]
    for preference in preferences[: 1 if demanded else None]:
        if chosen := preference.intersection(present):
            return chosen
    raise DataError(
        f"{name} has no {demanded or purpose} split, only {' and '.join(marked)}. To read that "
        f"anyway, pass --split {marked[0]}."
    )
