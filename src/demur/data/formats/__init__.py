"""The table of formats. A new format is one module here and one line below."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from demur.data.context import Context
from demur.data.examples import Example
from demur.data.formats import csv, json
from demur.data.sources import Source


@dataclass(frozen=True)
class Format:
    """How to know a format and how to read it."""

    read: Callable[[Source, Context], Iterable[Example]]
    suffixes: tuple[str, ...] = ()


FORMATS = {
    "csv": Format(csv.read, (".csv",)),
    "tsv": Format(csv.read, (".tsv", ".tab")),
    "jsonl": Format(json.read_lines, (".jsonl", ".ndjson")),
}
