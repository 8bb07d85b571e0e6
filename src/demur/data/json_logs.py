"""The records of a log that is one JSON document, and not a record a line."""

import re
from collections.abc import Iterable
from typing import Any

from demur._utils.phrasing import listing, quote
from demur.data.columns import TEXT_NAMES
from demur.data.json_values import parse_record
from demur.data.records import find_key
from demur.data.sources import MAX_BYTES
from demur.errors import DataError

_ARRAY_OF_RECORDS = re.compile(r'\s*\[\s*(?:"|\{\s*(?:"|$)|$)')


def starts_array(line: str) -> bool:
    """Say whether a line opens an array of strings or of objects, which "[10:30] hi" does not."""
    return bool(_ARRAY_OF_RECORDS.match(line))


def starts_document(line: str, text_column: str | None) -> bool:
    """Say whether the first line of a JSON file is no record, but holds or opens all of them."""
    if line.lstrip().startswith("[") or line.rstrip().endswith(("{", "[", ",")):
        return True
    try:
        value = parse_record(line, "")
        return isinstance(value, dict) and _records(value, "", text_column) != [value]
    except DataError:
        return False


def read_document(lines: Iterable[str], name: str, text_column: str | None) -> list[Any]:
    """Give the records of an array, of an object around one, or of a table saved by column."""
    kept, size = [], 0
    for line in lines:
        if (size := size + len(line)) > MAX_BYTES:
            raise DataError(
                f"{name} is one JSON document of over {MAX_BYTES // 10**6} MB, the limit. Save it "
                "with one record a line."
            )
        kept.append(line)
    value = parse_record("".join(kept), name)
    return _records(value, name, text_column) if isinstance(value, dict) else value


def _records(value: dict[str, Any], name: str, text_column: str | None) -> list[Any]:
    key = find_key(value, TEXT_NAMES, text_column)
    if key and not isinstance(value[key], list | dict):
        return [value]
    if key and (rows := _by_column(value, key)):
        return rows
    lists = [each for each in value if isinstance(value[each], list)]
    if key in lists or len(lists) == 1:
        return list(value[key if key in lists else lists[0]])
    raise DataError(
        f"{name}: cannot tell the messages among {listing(map(quote, value)) or 'no keys'}. Give "
        'an array such as ["hello"] or [{"text": "hello"}], or pass --text-column.'
    )


def _by_column(value: dict[str, Any], key: str) -> list[dict[str, Any]]:
    """Give the rows of a table whose columns are lists or, as pandas saves them, objects."""
    columns = {
        name: dict(enumerate(column)) if isinstance(column, list) else column
        for name, column in value.items()
        if isinstance(column, type(value[key])) and len(column) == len(value[key])
    }
    if any(isinstance(text, list | dict) for text in columns[key].values()):
        return []
    return [{name: column.get(row) for name, column in columns.items()} for row in columns[key]]
