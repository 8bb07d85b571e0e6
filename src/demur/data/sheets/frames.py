"""A pandas DataFrame as a table. pandas is no dependency, so it is never imported here."""

import re
import sys
from typing import Any

from demur.data.context import Context
from demur.data.examples import Example
from demur.data.marks import is_list, with_marks
from demur.data.tables import cell_text, table_examples

NAME = "DataFrame"
_UNNAMED = re.compile(r"Unnamed: \d+")


def is_frame(value: object) -> bool:
    """Say whether a value is a DataFrame."""
    return isinstance(value, getattr(sys.modules.get("pandas"), "DataFrame", ()))


def frame_examples(frame: Any, context: Context) -> list[Example]:
    """Read a DataFrame. A row's line is its number from 1."""
    # A named index holds data, such as the intents after `set_index` or `groupby`.
    if named := [name for name in frame.index.names if name and name not in frame.columns]:
        frame = frame.reset_index(named)
    records = []
    if list(frame.columns).count("entities") == 1 and any(map(is_list, frame["entities"])):
        records = [dict(zip(frame.columns, row, strict=True)) for row in frame.to_numpy()]
        frame = frame.drop(columns="entities")
    values = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
    rows = [(line, [*map(_cell, row)]) for line, row in enumerate(values, 1)]
    # Columns that were never named are numbered.
    if list(frame.columns) != list(range(len(frame.columns))):
        rows.insert(0, (0, [_UNNAMED.sub("", cell_text(name)) for name in frame.columns]))
    return list(with_marks(table_examples(rows, NAME, context), records, context))


def _cell(value: Any) -> str:
    """Give a list of examples as one a line."""
    return "\n".join(map(cell_text, value)) if is_list(value) else cell_text(value)
