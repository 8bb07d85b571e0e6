"""A Rasa project: which of its files hold training data, and what its config.yml says of them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from demur.data.builtin_types import builtin_of
from demur.data.context import Context
from demur.data.entities import EntityDefinition
from demur.data.json_values import dig
from demur.data.sources import Source
from demur.errors import DataError

_DOMAINS, _CONFIGS = ("domain.yml", "domain.yaml"), ("config.yml", "config.yaml")
_RASA_DATA = re.compile(rb"(?m)^(nlu|stories|rules):|^## ?intent:|rasa_nlu_data")


def holds_rasa_data(source: Source) -> bool:
    """Say whether a file looks like Rasa's examples or stories."""
    is_text = source.suffix in (".yml", ".yaml", ".md", ".json")
    return is_text and _RASA_DATA.search(source.ascii()) is not None


def project_clutter(sources: list[Source]) -> set[Source]:
    """Give the files of a Rasa project that hold no training data, whatever they look like."""
    homes = {s.path.parent for s in sources if s.path.name in (*_DOMAINS, *_CONFIGS)}
    with_data: set[PurePosixPath] = set()
    for source in sources:
        # Many programs have a config.yml, but only Rasa has its data under data/, or a domain.
        found = {up.parent for up in source.path.parents if up.name == "data"} & homes
        if found - with_data and source.suffix != ".json" and holds_rasa_data(source):
            with_data |= found
    roots = with_data | {source.path.parent for source in sources if source.path.name in _DOMAINS}
    clutter = set()
    for source in sources:
        if (root := next((up for up in source.path.parents if up in roots), None)) is not None:
            top = source.path.relative_to(root).parts[0]
            is_data = top == "data" or top.startswith("nlu") or root not in with_data
            if top == "tests" or not is_data:
                clutter.add(source)
    return clutter


def apply_pipeline(
    definitions: list[EntityDefinition], sources: list[Source], marked: set[str], context: Context
) -> list[EntityDefinition]:
    """Give the definitions as the extractors in a project's config.yml would use them."""
    for component in _pipeline(sources, context):
        name = str(dig(component, "name"))
        if name == "RegexEntityExtractor":
            definitions = [_matching(each, component, marked) for each in definitions]
        elif name.startswith("Duckling") and isinstance(
            listed := dig(component, "dimensions"), list
        ):
            builtins = {str(each): builtin_of(str(each)) for each in listed}
            definitions = definitions + [
                EntityDefinition(entity, builtin=builtin, matches_alone=True)
                for entity, builtin in builtins.items()
                if builtin
            ]
    return definitions


def _matching(each: EntityDefinition, component: object, marked: set[str]) -> EntityDefinition:
    # Rasa extracts only the entities that some example marks.
    option = "use_regexes" if each.patterns else "use_lookup_tables"
    is_used = each.entity in marked and str(dig(component, option)).lower() != "false"
    return replace(each, matches_alone=True) if is_used else each


def _pipeline(sources: list[Source], context: Context) -> Iterator[object]:
    for source in sources:
        if source.path.name in _CONFIGS and re.search(rb"Duckling|RegexEntity", source.ascii()):
            from demur.data.yaml_values import parse_yaml

            try:
                pipeline = dig(parse_yaml(context.text(source), source.name), 0, "pipeline")
            except DataError as error:
                context.notes.append(f"Passed over a file: {error}")
                continue
            yield from pipeline if isinstance(pipeline, list) else []
