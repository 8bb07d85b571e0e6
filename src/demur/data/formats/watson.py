"""An IBM Watson Assistant skill or workspace, as it is exported in JSON."""

import re
from collections import Counter
from typing import Any

from demur._utils.phrasing import count
from demur.data.builtin_types import is_builtin
from demur.data.context import Context
from demur.data.examples import Example
from demur.data.exports import Export, Slot, cut
from demur.data.json_values import dig, line_of, part, parts
from demur.data.marks import from_utf16, mark, position
from demur.data.sources import Source

_COUNTEREXAMPLES = "Irrelevant"
# An action listens for these only after its own question. Alone, they would match everywhere.
_OF_A_STEP = re.compile(r"entity_\d+(?:-\d+)*|sys-yes-no")
# @city, @city:Oslo or @city:(New York).
_REFERENCE = re.compile(r"(?<![\w@])@([\w-]+)(?::(?:\(([^()]+)\)|([\w-]+)))?")


def _unwrapped(document: Any) -> Any:
    """The API exports all of an assistant's skills at once. Take the first with intents."""
    skills = dig(document, "assistant_skills")
    taught = (
        (s for s in skills if dig(s, "workspace", "intents")) if isinstance(skills, list) else ()
    )
    return next(iter(taught), document)


def owns(document: Any) -> bool:
    """Say whether a JSON document is a skill of dialogs or of actions."""
    skill = dig(_unwrapped(document), "workspace") or document
    if not isinstance(intents := dig(skill, "intents"), list):
        return False
    has_examples = any(dig(each, "intent") and dig(each, "examples", 0, "text") for each in intents)
    return has_examples or "dialog_nodes" in skill or "counterexamples" in skill


def read(source: Source, context: Context) -> list[Example]:
    """Read the examples of each intent. Counterexamples are examples of unknown."""
    whole, file = context.json(source), source.name
    document = _unwrapped(whole)
    for other in part(whole, "assistant_skills", list, file):
        size = len(part(part(other, "workspace", dict, file), "intents", list, file))
        if size and other is not document:
            context.notes.append(
                f"{file}: left out a further skill, of {count(size, 'intent')}. Export it alone."
            )
    skill = part(document, "workspace", dict, file) or document
    language = part(skill, "language", str, file) or part(document, "language", str, file)
    export = Export(file, context, language)
    for entity in part(skill, "entities", list, file):
        name = part(entity, "entity", str, file)
        if skill.get("actions") and _OF_A_STEP.fullmatch(name):
            context.skip(f"{file}:{line_of(name)}", "of an action's step", "option list")
        else:
            _add_type(export, entity, file)
    titles = _action_titles(skill, file)
    for intent in part(skill, "intents", list, file):
        name = part(intent, "intent", str, file)
        name = titles.get(name, name)
        export.add_intent(name, intent.get("description"))
        for example in part(intent, "examples", list, file):
            _add_example(export, name, example, file)
    for example in part(skill, "counterexamples", list, file):
        text = example if isinstance(example, str) else part(example, "text", str, file)
        export.add(_COUNTEREXAMPLES, text, file, line_of(text), is_unknown=True)
    return export.finish()


def _action_titles(skill: Any, file: str) -> dict[str, str]:
    """An action's intent has a name such as action_17923_intent_24627, which no one knows."""
    titles = {
        str(dig(action, "condition", "intent")): part(action, "title", str, file)
        for action in part(skill, "actions", list, file)
    }
    uses = Counter(titles.values())
    return {k: v for k, v in titles.items() if v and uses[v] == 1 and k.startswith("action_")}


def _add_type(export: Export, entity: Any, file: str) -> None:
    name = part(entity, "entity", str, file)
    values, patterns = [], []
    for entry in part(entity, "values", list, file):
        patterns += (own := parts(entry, "patterns", str, file))
        if not own:
            values.append((part(entry, "value", str, file), parts(entry, "synonyms", str, file)))
    export.add_type(name, values, patterns, name if is_builtin(name) else None)


def _add_example(export: Export, intent: str, example: Any, file: str) -> None:
    text = example if isinstance(example, str) else part(example, "text", str, file)
    marks = []
    for mention in [] if example is text else part(example, "mentions", list, file):
        ends = (from_utf16(text, position(dig(mention, "location", end))) for end in (0, 1))
        marks.append(mark(part(mention, "entity", str, file), *ends))

    def slot(match: re.Match[str]) -> Slot | str:
        is_entity = export.has_type(match[1]) or is_builtin(match[1])
        return Slot(match[1], text=match[2] or match[3]) if is_entity else match[0]

    phrase = text if marks else cut(text, _REFERENCE, slot)
    export.add(intent, phrase, file, line_of(text), entities=tuple(marks))
