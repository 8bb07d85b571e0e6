"""A Dialogflow CX agent as a JSON package: intents/<name>/trainingPhrases/<language>.json."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath
from urllib.parse import unquote

from demur.data.context import Context
from demur.data.examples import Example
from demur.data.exports import Export, Phrase, Slot
from demur.data.formats.dialogflow import add_entries
from demur.data.json_values import line_of, part
from demur.data.languages import language_to_read
from demur.data.sources import Source, bundle, json_within

_AGENT = PurePosixPath("agent.json")
_NEGATIVE = "Default Negative Intent"
_PHRASES = "*/trainingPhrases/*.json"
_OWN = (
    *("agent.json", "intents", "entityTypes", "flows", "webhooks", "testCases", "playbooks"),
    *("agentTransitionRouteGroups", "generativeSettings", "generators", "tools"),
)


def gather(sources: list[Source]) -> Iterator[Source]:
    """Find each agent's folder, or its folder of intents alone."""
    for folder in sorted({s.path.parents[2] for s in sources if s.path.match(_PHRASES)}):
        root = folder.parent if folder.name == "intents" else folder
        yield bundle(root, json_within(sources, {folder, *(root / name for name in _OWN)}))


def read(source: Source, context: Context) -> list[Example]:
    """Read the phrases of one language. Those of the negative intent are examples of unknown."""
    agent = context.json(source.members[_AGENT]) if _AGENT in source.members else {}
    usual = part(agent, "defaultLanguageCode", str, source.name) or "en"
    phrases = defaultdict[str, dict[PurePosixPath, Source]](dict)
    for path, file in source.members.items():
        if path.match(_PHRASES):
            phrases[path.stem][path.parents[1]] = file
    language = language_to_read(phrases, usual, source.name, context)
    export, said = Export(source.name, context, language), phrases[language]
    homes = {folder.parent for folder in said}
    for path, file in source.members.items():
        if path.match("entityTypes/*/*.json"):
            _add_type(export, source, path, context)
        elif len(path.parts) > 1 and path.parents[1] in homes:
            _add_intent(export, file, said.pop(path.parent, None), context)
    for folder, file in said.items():
        name = unquote(folder.name)
        context.notes.append(f"{file.name} has no intent file above it, so its folder names it.")
        export.add_intent(name, is_unknown=name == _NEGATIVE)
        _add_phrases(export, name, file, context)
    return export.finish()


def _add_type(export: Export, agent: Source, path: PurePosixPath, context: Context) -> None:
    file, language = agent.members[path], str(export.language)
    kind = context.json(file)
    name = part(kind, "displayName", str, file.name) or path.stem
    for code in dict.fromkeys([language, language.partition("-")[0]]):
        if entries := agent.members.get(path.parent / "entities" / f"{code}.json"):
            is_regex = kind.get("kind") == "KIND_REGEXP"
            add_entries(export, name, context.json(entries), "entities", entries.name, is_regex)


def _add_intent(export: Export, file: Source, phrases: Source | None, context: Context) -> None:
    intent = context.json(file)
    name = part(intent, "displayName", str, file.name) or file.path.stem
    export.add_intent(name, intent.get("description"), is_unknown=intent.get("isFallback") is True)
    for parameter in part(intent, "parameters", list, file.name):
        slot, type = (part(parameter, key, str, file.name) for key in ("id", "entityType"))
        export.add_slot(name, slot, type.removeprefix("@"))
    if phrases is not None:
        _add_phrases(export, name, phrases, context)


def _add_phrases(export: Export, name: str, phrases: Source, context: Context) -> None:
    for said in part(context.json(phrases), "trainingPhrases", list, phrases.name):
        phrase: Phrase = []
        line = None
        for chunk in part(said, "parts", list, phrases.name):
            text, slot = (part(chunk, key, str, phrases.name) for key in ("text", "parameterId"))
            phrase.append(Slot(slot, text=text) if slot else text)
            line = line or line_of(text)
        export.add(name, phrase, phrases.name, line)
