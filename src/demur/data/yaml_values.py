"""YAML → lists, dicts and strings that know their lines. No tag is run, and `yes` stays text."""

from collections.abc import Iterator
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError

from demur.data.json_values import located
from demur.errors import DataError

MAX_DEPTH = 50
MAX_CHARACTERS = 50_000_000
"""The most that a file may hold once its aliases are expanded."""
_CHARACTERS_PER_VALUE = 10


def parse_yaml(text: str, name: str) -> list[Any]:
    """Parse each document of a file."""
    try:
        builder = _Builder(YAML(typ="safe", pure=True).parse(text), name)
        builder.check_size(len(text))
        return builder.documents()
    except (YAMLError, AssertionError) as error:  # An unknown %YAML version fails an assertion.
        mark = getattr(error, "problem_mark", None)
        line = mark.line if mark else text.count("\n", 0, getattr(error, "position", 0))
        problem = getattr(error, "problem", None) or str(error).partition("\n")[0]
        raise DataError(
            f"{name}:{line + 1}: not valid YAML ({problem}). Check the quotes, and indent with "
            "plain spaces."
        ) from error


class _Builder:
    """Build values from the parser's events, to stop at the limits before any work is done."""

    def __init__(self, stream: Iterator[Any], name: str) -> None:
        self._events, self._name = stream, name
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._size = 0

    def documents(self) -> list[Any]:
        starts = (e for e in self._events if isinstance(e, events.DocumentStartEvent))
        return [self._value(next(self._events), 0) for _ in starts]

    def check_size(self, size: int) -> None:
        if size > MAX_CHARACTERS:
            raise DataError(
                f"{self._name} expands to over {MAX_CHARACTERS:,} characters, the limit for YAML. "
                "Split the file, or use fewer aliases."
            )

    def _value(self, event: Any, depth: int) -> Any:
        line, size_before = event.start_mark.line + 1, self._size
        if depth > MAX_DEPTH:
            raise DataError(f"{self._name}:{line}: nested over {MAX_DEPTH} deep, the limit.")
        value: Any
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self._anchors:
                raise DataError(f"{self._name}:{line}: *{event.anchor} has no anchor above it.")
            value, size = self._anchors[event.anchor]
            self._size += size
            self.check_size(self._size)
            return value
        self._size += _CHARACTERS_PER_VALUE
        if isinstance(event, events.ScalarEvent):
            self._size += len(event.value)
            # The text of a block begins on the line after its | or >.
            value = located(event.value, line + (event.style in ("|", ">")))
        else:
            items = []
            while not isinstance(inner := next(self._events), events.CollectionEndEvent):
                items.append(self._value(inner, depth + 1))
            value = items if isinstance(event, events.SequenceStartEvent) else self._mapping(items)
        if event.anchor:
            self._anchors[event.anchor] = value, self._size - size_before
        return value

    def _mapping(self, items: list[Any]) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for key, value in zip(items[::2], items[1::2], strict=True):
            if isinstance(key, str) and key in mapping:
                raise DataError(
                    f"{self._name}:{getattr(key, 'line', 1)}: {key} is given twice, which would "
                    "lose the first. Merge them, or start a new item with a dash."
                )
            if isinstance(key, str):
                mapping[key] = value
        merged = mapping.pop("<<", [])
        for inherited in merged if isinstance(merged, list) else [merged]:
            mapping = inherited | mapping if isinstance(inherited, dict) else mapping
        return mapping
