"""A `seq.in` file with a message a line and a `label` file with its intent, as ATIS has."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath

from demur.data.context import Context
from demur.data.examples import Example
from demur.data.sources import Source, bundle
from demur.errors import DataError

_TEXTS, _LABELS = PurePosixPath("seq.in"), PurePosixPath("label")


def gather(sources: list[Source]) -> Iterator[Source]:
    """Find each folder with a seq.in."""
    folders = defaultdict(list)
    for source in sources:
        if source.path.name in (_TEXTS.name, _LABELS.name, "seq.out"):
            folders[source.path.parent].append(source)
    return (found for item in folders.items() if _TEXTS in (found := bundle(*item)).members)


def read(source: Source, context: Context) -> Iterator[Example]:
    """Pair the lines of the two files."""
    messages = source.members[_TEXTS]
    if _LABELS not in source.members:
        raise DataError(f"{messages.name} has no file named label beside it, with the intents.")
    texts, labels = (
        context.text(source.members[n]).rstrip().split("\n") for n in (_TEXTS, _LABELS)
    )
    if len(texts) != len(labels):
        raise DataError(
            f"{messages.name} has {len(texts):,} lines and its label file has {len(labels):,}, so "
            "they cannot be paired. Give each message one label."
        )
    for line, (text, label) in enumerate(zip(texts, labels, strict=True), 1):
        if text.strip() or label.strip():
            yield Example(text, label, messages.name, line)
