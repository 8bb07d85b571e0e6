"""The braces of LUIS: {@city=Oslo} in an utterance, and {city} in a pattern."""

import re
from collections.abc import Mapping
from dataclasses import replace

from demur.data.entities import Mark
from demur.data.exports import Phrase, Slot, cut
from demur.data.marks import mark

NONE = "None"
"""LUIS's name for unknown."""

_ESCAPE = re.compile(r"\\([{}\[\]()|\\])")
_TOKEN = re.compile(rf"{_ESCAPE.pattern}|\{{([^{{}}=]+)=\s*|(\}})|([^\\{{}}]+|.)")
_PLACEHOLDER = re.compile(r"(?<!\\)\{([^{}=]+)\}")
_SLOT = re.compile(r"(?<!\\)\{([^{}=]+)(?:=([^{}]+))?\}")
_CHOICE = re.compile(r"(?<!\\)\(([^()|]*)\|[^()]*\)|(?<!\\)\[([^\[\]()|]*)\|[^\[\]()]*\]")
_OPTIONAL = re.compile(r"(?<!\\)\[[^\[\]]*\]")
_MAX_NESTING = 10


def _name_and_role(label: str, owners: Mapping[str, str]) -> tuple[str, str | None]:
    """Read `@city`, `city:origin`, or a role alone, whose entity `owners` knows."""
    name, _, role = (each.strip(" \t:") for each in label.strip().lstrip("@").partition(":"))
    return (owners[name], name) if name in owners and not role else (name, role or None)


def is_pattern(written: str) -> bool:
    """Say whether a line has placeholders, choices or optional words."""
    has_options = _CHOICE.search(written) or _OPTIONAL.search(written)
    return bool(_PLACEHOLDER.search(written) or (has_options and "{" not in written))


def parse_pattern(written: str, owners: Mapping[str, str]) -> Phrase:
    """Give one phrase that a pattern matches: with its optional words, and its first choices."""
    text = written.strip().strip("^").removesuffix("$")
    for _ in range(_MAX_NESTING):
        text = _CHOICE.sub(lambda match: match[1] or match[2] or "", text)
    text = " ".join(re.sub(r"(?<!\\)[\[\]()]", "", text).split())

    def slot(match: re.Match[str]) -> Slot:
        # Apps name a free-text twin of an entity like this, since patterns need one.
        name, role = _name_and_role(re.sub(r"(?i)(?<=\w)[_.]patternany\b", "", match[1]), owners)
        return Slot(name, text=match[2] and match[2].strip(), role=role)

    phrase = cut(text, _SLOT, slot)
    return [_ESCAPE.sub(r"\1", each) if isinstance(each, str) else each for each in phrase]


def parse_utterance(written: str, owners: Mapping[str, str]) -> tuple[str, tuple[Mark, ...]]:
    """Give an utterance's text and marks, each before those within it."""
    pieces: list[str] = []
    marks: list[Mark] = []
    opened: list[int] = []
    size = 0
    for escaped, label, closing, other in _TOKEN.findall(written):
        if label:
            name, role = _name_and_role(label, owners)
            opened.append(len(marks))
            marks.append(mark(name, size, size, role=role))
        elif closing and opened:
            # The spaces in {@city = Oslo } are not the message's.
            size -= len(pieces[-1]) - len(pieces[-1].rstrip()) if pieces else 0
            pieces[-1:] = [piece.rstrip() for piece in pieces[-1:]]
            index = opened.pop()
            marks[index] = replace(marks[index], end=size)
        else:
            pieces.append(escaped or closing or other)
            size += len(pieces[-1])
    return "".join(pieces), tuple(marks)
