"""A Wit.ai export: utterances/*.json, or the older expressions.json, beside entities/."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from demur.data.builtin_types import is_builtin
from demur.data.context import Context
from demur.data.entities import Mark
from demur.data.examples import Example
from demur.data.exports import Export
from demur.data.json_values import dig, line_of, part, parts
from demur.data.marks import from_utf16, mark, position
from demur.data.sources import Source, bundle, json_within

_APP = PurePosixPath("app.json")
_OWN = ("app.json", "actions.json", "stories.json", "entities", "intents", "traits", "utterances")


def owns(document: Any) -> bool:
    """Say whether a JSON document is one file of utterances, or a list of them for Wit's API."""
    if isinstance(document, list):
        return any(_is_new(row) or _is_old(row) for row in document)
    if isinstance(dig(document, "utterances", 0, "traits"), list):
        return True
    rows = dig(document, "data")
    # The first exports gave the intent as an entity, with its value in two pairs of quotes.
    return isinstance(rows, list) and any(
        str(dig(row, "entities", 0, "value")).startswith('"') and "intent" not in row
        for row in rows
    )


def _is_new(row: Any) -> bool:
    return isinstance(dig(row, "traits"), list) and {"text", "intent"} <= row.keys()


def _is_old(row: Any) -> bool:
    entities = dig(row, "entities")
    is_listed = isinstance(entities, list) and row.keys() <= {"text", "entities"}
    return is_listed and any(dig(entity, "entity") == "intent" for entity in entities)


def _holds_utterances(path: PurePosixPath) -> bool:
    return path.match("utterances/utterances*.json") or path.match("expressions*.json")


def gather(sources: list[Source]) -> Iterator[Source]:
    """Find each folder with an app.json and utterances."""
    paths = {source.path for source in sources}
    folders = {path.parent for path in paths if _holds_utterances(path)}
    roots = {folder.parent if folder.name == "utterances" else folder for folder in folders}
    for root in sorted(root for root in roots if root / _APP in paths):
        older = (path for path in paths if path.parent == root and _holds_utterances(path))
        yield bundle(root, json_within(sources, {*older, *(root / name for name in _OWN)}))


def read(source: Source, context: Context) -> list[Example]:
    """Read the utterances. Those with no intent are what Wit calls out of scope."""
    app = context.json(source.members[_APP]) if source.members else {}
    export = Export(source.name, context, dig(app, "lang") or dig(app, "data", "lang"))
    for path, file in source.members.items():
        if path.match("entities/*.json"):
            _add_type(export, context.json(file), file.name)
        elif path.match("intents/*.json"):
            export.add_intent(part(context.json(file), "name", str, file.name) or path.stem)
    for file in [
        f for path, f in source.members.items() if _holds_utterances(path)
    ] or source.files:
        if isinstance(document := context.json(file), list):
            document = {"data" if any(map(_is_old, document)) else "utterances": document}
        for key in ("utterances", "data"):
            for utterance in part(document, key, list, file.name):
                _add_utterance(export, utterance, key == "data", file.name)
    return export.finish()


def _add_type(export: Export, document: Any, file: str) -> None:
    kind = part(document, "data", dict, file) or document
    name = part(kind, "name", str, file)
    lookups = parts(kind, "lookups", str, file)
    if name != "intent" and "trait" not in lookups:
        values = [
            (part(entry, value, str, file), parts(entry, synonyms, str, file))
            for key, value, synonyms in [
                ("keywords", "keyword", "synonyms"),
                ("values", "value", "expressions"),
            ]
            for entry in part(kind, key, list, file)
        ]
        builtin = name if is_builtin(name) else None
        is_listed = bool(builtin) or "keywords" in lookups
        export.add_type(_bare(name), values, builtin=builtin, matches_alone=is_listed)


def _bare(name: str) -> str:
    return name[len("wit$") :] if name.startswith(("wit$", "wit/")) else name


def _add_utterance(export: Export, utterance: Any, is_old: bool, file: str) -> None:
    text = part(utterance, "text", str, file)
    # The API gives an intent and an entity as objects with a name.
    intent = str(dig(utterance, "intent", "name") or part(utterance, "intent", str, file))
    marks = []
    for entry in parts(utterance, "entities", dict, file):
        written = part(entry, "entity", str, file) or part(entry, "name", str, file)
        name, _, role = written.partition(":")
        value = entry.get("value")
        value = value.strip('"') if isinstance(value, str) else value
        if name == "intent" and is_old:
            intent = str(value or "")
        elif "start" in entry:
            if is_builtin(name):
                export.add_type(_bare(name), builtin=name)
            role = part(entry, "role", str, file) or role
            own = mark(_bare(name), value=value, role=None if role == _bare(name) else role)
            marks.append(_placed(own, entry, text))
    is_unknown = not (intent or is_old)
    export.add(intent, text, file, line_of(text), entities=tuple(marks), is_unknown=is_unknown)


def _placed(own: Mark, entry: dict[str, Any], text: str) -> Mark:
    """Count an emoji as one position or as two, whichever gives the marked text."""
    start, end = position(entry["start"]), position(entry.get("end"))
    if text[start:end] != entry.get("body", own.value):
        start, end = from_utf16(text, start), from_utf16(text, end)
    # A text that was edited since has moved its marks.
    if isinstance(body := entry.get("body"), str) and text.count(body) == 1:
        start, end = text.index(body), text.index(body) + len(body)
    return replace(own, start=start, end=end)
