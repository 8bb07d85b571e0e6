"""A CSV file with a row for each finished run, from which an interrupted job resumes."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path

from demur.atomic import atomic_file
from demur.errors import DataError


class ResultLog:
    """Rows that are found by their key columns. The file is whole after every addition."""

    def __init__(self, path: Path, keys: Sequence[str], figures: Sequence[str]) -> None:
        self._path, self._keys, self._columns = path, keys, [*keys, *figures]
        self._rows: dict[tuple[str, ...], dict[str, str]] = {}
        if path.exists() and path.stat().st_size:
            with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
                reader = csv.DictReader(file, restval="")
                if reader.fieldnames != self._columns:
                    raise DataError(
                        f"{path} has other columns than these results, so it is left as it is. "
                        "Choose another --output."
                    )
                self._rows = {self._key(row): row for row in reader}

    def find(self, key: Mapping[str, object]) -> dict[str, str] | None:
        """Give the row of a run that has finished."""
        return self._rows.get(self._key(key))

    def add(self, row: Mapping[str, object]) -> dict[str, str]:
        """Record a run, and give its row as `find` would."""
        written = self._rows[self._key(row)] = {name: _cell(row[name]) for name in self._columns}
        with atomic_file(self._path) as file:
            writer = csv.DictWriter(file, self._columns, extrasaction="ignore", lineterminator="\n")
            writer.writeheader()
            writer.writerows(self._rows.values())
        return written

    def _key(self, row: Mapping[str, object]) -> tuple[str, ...]:
        return tuple(_cell(row[name]) for name in self._keys)


def _cell(value: object) -> str:
    return "" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)
