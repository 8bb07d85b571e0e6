"""An Alexa skill's interaction model: one JSON file for each locale, such as en-US.json.

The first skills had an IntentSchema.json and a SampleUtterances.txt in its place.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from demur.data.context import Context
from demur.data.examples import Example
from demur.data.exports import Export
from demur.data.formats.lex import add_intent
from demur.data.json_values import dig, located, part, parts
from demur.data.languages import locale_in
from demur.data.sources import Source, bundle


def _model(document: Any) -> Any:
    inner = dig(document, "interactionModel") or document
    return dig(inner, "languageModel") or inner


def owns(document: Any) -> bool:
    """Say whether a JSON document is a language model, in any of its wrappings."""
    intents = dig(_model(document), "intents")
    return isinstance(intents, list) and (
        _model(document) is not document
        or any(isinstance(each, dict) and {"name", "samples"} <= each.keys() for each in intents)
    )


def gather(sources: list[Source]) -> Iterator[Source]:
    """Find each intent schema with the files of utterances beside it."""
    said = [s for s in sources if s.suffix == ".txt" and "utterances" in s.path.stem.lower()]
    for schema in (s for s in sources if s.suffix == ".json" and "schema" in s.path.stem.lower()):
        beside = [file for file in said if file.path.parent == schema.path.parent]
        if beside and dig(schema.peek(), "intents", 0, "intent"):
            yield bundle(schema.path.parent, [schema, *beside])


def _joined(source: Source, context: Context) -> dict[str, Any]:
    """Make a language model of a schema, and of lines that each begin with their intent."""
    schema, *texts = source.files
    samples = defaultdict(list)
    for file in texts:
        for number, line in enumerate(context.lines(file), 1):
            if len(words := line.split(maxsplit=1)) == 2:
                samples[words[0]].append(located(words[1].strip(), number))
    declared = parts(context.json(schema), "intents", dict, schema.name)
    intents = {part(intent, "intent", str, schema.name): intent for intent in declared}
    for name in sorted(samples.keys() - intents.keys()):
        context.skip(name, "that the schema lacks", "intent")
    return {"intents": [own | {"name": k, "samples": samples[k]} for k, own in intents.items()]}


def read(source: Source, context: Context) -> list[Example]:
    """Read the sample utterances, with their slots filled."""
    model = _joined(source, context) if source.members else _model(context.json(source))
    file = source.files[-1].name
    export = Export(file, context, locale_in(source.path))
    for kind in part(model, "types", list, file):
        values = (_value(entry, file) for entry in part(kind, "values", list, file))
        export.add_type(part(kind, "name", str, file), values)
    for intent in part(model, "intents", list, file):
        name = part(intent, "name", str, file)
        for slot in part(intent, "slots", list, file):
            export.add_slot(name, part(slot, "name", str, file), part(slot, "type", str, file))
        add_intent(export, name, intent, parts(intent, "samples", str, file), file)
    return export.finish()


def _value(entry: Any, file: str) -> tuple[str, list[str]]:
    if isinstance(entry, str):
        return entry, []
    name = part(entry, "name", dict, file)
    return part(name, "value", str, file), parts(name, "synonyms", str, file)
