"""Stream unlabelled messages from plain text, CSV, TSV or JSON Lines."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import PurePath
from typing import IO, Any

from demur.data.columns import TEXT_NAMES, matching_columns, numbered_column
from demur.data.decoding import decode_lines
from demur.data.delimited import HEADER_ROWS, Row, read_rows
from demur.data.json_values import parse_json_lines
from demur.data.records import find_key, scalar_text
from demur.data.tables import check_width
from demur.errors import DataError
from demur.text.normalization import check_length
from demur.text.phrasing import listing, quote

MESSAGE_FORMATS = ("text", "csv", "tsv", "jsonl")
_BY_SUFFIX = {
    **dict.fromkeys((".txt", ".log"), "text"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    **dict.fromkeys((".csv", ".tsv", ".tab"), "csv"),
}


@dataclass(frozen=True)
class Message:
    """A text to classify, and the whole record that it came in."""

    text: str
    record: dict[str, Any]

    @classmethod
    def plain(cls, text: str) -> "Message":
        """Make a message that has no other columns."""
        return cls(text, {"text": text})


def read_messages(
    stream: IO[bytes],
    name: str,
    notes: list[str],
    format: str | None = None,
    text_column: str | None = None,
    encoding: str | None = None,
) -> Iterator[Message]:
    """Give exactly one message for each record, in order, also for an empty text."""
    if format is not None and format not in MESSAGE_FORMATS:
        raise DataError(f"There is no format {format!r}. Use one of: {', '.join(MESSAGE_FORMATS)}.")
    lines = decode_lines(stream, name, encoding, notes)
    first = list(islice(lines, 1))
    lines = chain(first, lines)
    format = format or _BY_SUFFIX.get(PurePath(name).suffix.lower())
    if format is None and (format := _sniff(first, text_column)) == "csv" and not text_column:
        notes.append(f"{name} was read as a table with a header. If not so, pass --format text.")
    numbered: Iterator[tuple[int, Message]]
    if format == "text":
        numbered = ((n, Message.plain(line.removesuffix("\n"))) for n, line in enumerate(lines, 1))
    elif format == "jsonl":
        numbered = _json_messages(lines, name, text_column)
    else:
        numbered = _table_messages(lines, name, text_column, notes)
    for line, message in numbered:
        check_length(message.text, f"{name}:{line}")
        yield message


def _sniff(first: list[str], text_column: str | None) -> str:
    """Know a format by its first line. One word, such as "message", is a message and no header."""
    if first and first[0].lstrip().startswith(('{"', '{ "')):
        return "jsonl"
    if text_column:
        return "csv"
    for _, cells in read_rows(iter(first), lambda cells: False, lambda line: None):
        is_terse = len(cells) > 1 and all(len(cell.split()) < 3 for cell in cells)
        if is_terse and matching_columns(cells, TEXT_NAMES, None):
            return "csv"
    return "text"


def _json_messages(
    lines: Iterator[str], name: str, text_column: str | None
) -> Iterator[tuple[int, Message]]:
    for line, record in parse_json_lines(lines, name, parse_constant=lambda constant: None):
        if isinstance(record, str):
            yield line, Message.plain(record)
        elif isinstance(record, dict) and (key := find_key(record, TEXT_NAMES, text_column)):
            yield line, Message(scalar_text(record[key], f"{name}:{line}", "text"), record)
        else:
            raise DataError(
                f'{name}:{line}: expected one record a line, such as {{"{text_column or "text"}": '
                '"hello"}. If the key has another name, pass --text-column.'
            )


def _table_messages(
    lines: Iterator[str], name: str, text_column: str | None, notes: list[str]
) -> Iterator[tuple[int, Message]]:
    number = numbered_column(text_column)

    def columns(cells: Sequence[str]) -> list[int]:
        return matching_columns(cells, TEXT_NAMES, text_column if number is None else None)

    rows = read_rows(lines, lambda cells: bool(columns(cells)), lambda line: None)
    head: list[Row] = []
    for row in islice(rows, HEADER_ROWS):
        head.append(row)
        if columns(row[1]):
            header, column = _distinct(row[1]), columns(row[1])[0] if number is None else number
            if titles := [line for line, cells in head[:-1] if "".join(cells).strip()]:
                notes.append(f"{name}: skipped line {listing(titles)}, above the header.")
            break
    else:
        if not head:
            return
        width = max(len(cells) for _, cells in head)
        if number is None and (width > 1 or text_column):
            raise DataError(
                f"{name}:1: cannot tell the text among {listing(map(quote, head[0][1]))}. Head its "
                'column "text", or pass --text-column with a name or a number from 1. For a '
                "message a line, pass --format text."
            )
        column, rows = number or 0, chain(head, rows)
        header = _distinct(["text" if index == column else "" for index in range(width)])
        notes.append(f"{name} has no header, so its first row is a message.")
    if column >= len(header):
        raise DataError(f"{name} has no column {column + 1}. Pass another --text-column.")
    for line, cells in rows:
        # An empty line is an empty message only where the message is the whole row.
        if cells != [""] or len(header) == 1:
            check_width(cells, len(header), f"{name}:{line}")
            cells = cells + [""] * len(header)
            yield line, Message(cells[column], dict(zip(header, cells, strict=False)))


def _distinct(header: Sequence[str]) -> list[str]:
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = cell.strip() or f"column_{number}"
        while name in names:
            name = f"{name}_{number}"
        names[name] = None
    return list(names)
