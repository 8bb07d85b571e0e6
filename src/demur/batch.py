"""Decide on a stream of messages in constant memory, and write the results beside their records."""

import queue
import threading
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from demur.arrays import Bools
from demur.atomic import atomic_file
from demur.data.messages import Message
from demur.data.writing import write_json_array, write_json_lines, write_table
from demur.model import Model
from demur.policy import Decision

Result = tuple[Message, Decision]

_MESSAGES_PER_BATCH = 1024
_TABLE_COLUMNS = ("intent", "confidence", "unknown_probability", "action", "options")


def full_batches(messages: Iterable[Message]) -> Iterator[list[Message]]:
    """Group the messages of a file."""
    remaining = iter(messages)
    while batch := list(islice(remaining, _MESSAGES_PER_BATCH)):
        yield batch


def ready_batches(messages: Iterable[Message]) -> Iterator[list[Message]]:
    """Group what has arrived on a pipe, so that a program that waits for its answer gets it."""
    arrived: queue.Queue[Message | Exception | None] = queue.Queue(_MESSAGES_PER_BATCH)

    def receive() -> None:
        try:
            for message in messages:
                arrived.put(message)
            arrived.put(None)
        except Exception as error:  # It is raised again below, where the caller can catch it.
            arrived.put(error)

    threading.Thread(target=receive, daemon=True).start()
    while True:
        items = [arrived.get(), *(arrived.get() for _ in range(arrived.qsize()))]
        if batch := [item for item in items if isinstance(item, Message)]:
            yield batch
        if isinstance(items[-1], Exception):
            raise items[-1]
        if items[-1] is None:
            return


def decide_batches(
    model: Model,
    batches: Iterable[list[Message]],
    allowed: Bools | None = None,
    explain: bool = False,
) -> Iterator[Result]:
    """Give each message with its decision, in order."""
    for batch in batches:
        decisions = model.decide([message.text for message in batch], allowed, explain)
        yield from zip(batch, decisions, strict=True)


def save_results(results: Iterable[Result], path: Path, as_json: bool = False) -> None:
    """Write results all at once, in the format that the file's name asks for, by default CSV."""
    suffix = path.suffix.lower()
    with atomic_file(path) as file:
        if as_json or suffix in (".jsonl", ".ndjson", ".json"):
            write = write_json_array if suffix == ".json" and not as_json else write_json_lines
            write((_join(m.record, decision.to_dict()) for m, decision in results), file)
        else:
            rows = (_join(message.record, _cells(decision)) for message, decision in results)
            delimiter = "\t" if suffix in (".tsv", ".tab") else ","
            write_table(rows, file, delimiter, ("text", *_TABLE_COLUMNS))


def _cells(decision: Decision) -> dict[str, Any]:
    values = (
        decision.intent,
        round(decision.confidence, 6),
        round(decision.unknown_probability, 6),
        decision.action,
        "|".join(map(str, decision.options)),
    )
    cells: dict[str, Any] = dict(zip(_TABLE_COLUMNS, values, strict=True))
    if decision.examples is not None:
        cells["examples"] = decision.to_dict()["examples"]
    return cells


def _join(record: dict[str, Any], result: dict[str, Any]) -> dict[str, Any]:
    """Add a result to a record. A column whose name the result needs becomes `input_<name>`."""
    joined = {}
    for key, value in record.items():
        name = key
        if key in result and (key != "text" or value != result[key]):
            while name in record or name in joined:
                name = f"input_{name}"
        joined[name] = value
    return joined | result
