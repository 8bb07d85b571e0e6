"""Find the columns of a table, or the keys of a record, by their usual names."""

import re
from collections.abc import Sequence

TEXT_NAMES = (
    *("text", "sentence", "utterance", "query", "message", "example"),
    *("phrase", "trainingphrase", "question", "input", "pattern", "utt"),
)
LABEL_NAMES = ("intent", "intentname", "labeltext", "label", "category", "class", "tag")
SPLIT_NAMES = ("split", "partition")
LANGUAGE_NAMES = ("language", "lang", "locale")


def _bare(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def _singulars(name: str) -> set[str]:
    return {name, name.removesuffix("s"), name.removesuffix("es"), re.sub("ies$", "y", name)}


def matching_columns(header: Sequence[str], usual: Sequence[str], chosen: str | None) -> list[int]:
    """List the columns that bear the chosen name or else a usual one, the likeliest first."""
    if chosen is not None:
        exact = [index for index, name in enumerate(header) if name.strip() == chosen]
        bare = _bare(chosen) or None
        return exact or [index for index, name in enumerate(header) if _bare(name) == bare]
    forms = [_singulars(_bare(name)) if len(name) < 40 else set() for name in header]
    return [index for name in usual for index, names in enumerate(forms) if name in names]


def numbered_column(chosen: str | None) -> int | None:
    """Give the index of a column that the user chose by its number, counted from 1."""
    return int(chosen) - 1 if chosen and re.fullmatch(r"[1-9][0-9]{0,4}", chosen) else None
