"""Write records as CSV, TSV or JSON, so that users' text stays text wherever it is opened."""

import csv
import json
import re
from collections.abc import Iterable, Sequence
from typing import IO, Any

from demur.errors import DataError
from demur.text.phrasing import listing, quote

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?[0-9]+([.,][0-9]+)?")
# JSON escapes the first control characters only; these steer terminals or break lines too.
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def json_line(value: Any, indent: int | None = None) -> str:
    """Give JSON that keeps every script readable, and that cannot steer a terminal."""
    text = json.dumps(value, ensure_ascii=False, indent=indent)
    return _UNSAFE_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def spreadsheet_cell(value: Any) -> str:
    """Give a value as a cell that a spreadsheet will not run as a formula."""
    text = value if isinstance(value, str) else "" if value is None else json_line(value)
    text = text.encode(errors="replace").decode()
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def write_table(
    records: Iterable[dict[str, Any]], file: IO[str], delimiter: str, columns: Sequence[str]
) -> None:
    """Write a header and a row a record. `columns` heads a table that has no record."""
    writer = csv.writer(file, delimiter=delimiter)
    number = 0
    for number, record in enumerate(records, 1):
        if number == 1:
            columns = list(record)
            writer.writerow(map(spreadsheet_cell, columns))
        if new := sorted(record.keys() - set(columns)):
            raise DataError(
                f"Record {number} has {listing(map(quote, new))}, which the first record lacks, "
                "and a table's columns are fixed. Write to a .jsonl file instead."
            )
        writer.writerow(spreadsheet_cell(record.get(column)) for column in columns)
    if not number:
        writer.writerow(columns)


def write_json_lines(records: Iterable[dict[str, Any]], file: IO[str]) -> None:
    """Write a record a line."""
    file.writelines(json_line(record) + "\n" for record in records)


def write_json_array(records: Iterable[dict[str, Any]], file: IO[str]) -> None:
    """Write one array, without holding it in memory."""
    file.write("[")
    file.writelines(f"{',' if i else ''}\n{json_line(record)}" for i, record in enumerate(records))
    file.write("\n]\n")
