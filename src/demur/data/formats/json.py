"""JSON Lines."""

from collections.abc import Iterator

from demur.data.context import Context
from demur.data.examples import Example
from demur.data.json_values import AS_WRITTEN, parse_json_lines
from demur.data.records import Records
from demur.data.sources import Source


def read_lines(source: Source, context: Context) -> Iterator[Example]:
    """Read a record a line."""
    records = list(parse_json_lines(context.lines(source), source.name, **AS_WRITTEN))
    return Records(source.name, context).read(records)
