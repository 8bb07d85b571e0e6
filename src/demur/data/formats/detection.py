"""Decide which files to read, and in which format."""

from demur.data.context import Context
from demur.data.formats import FORMATS
from demur.data.sources import Source
from demur.text.phrasing import listing

_BY_SUFFIX = {suffix: name for name, format in FORMATS.items() for suffix in format.suffixes}


def detect_formats(
    sources: list[Source], is_collection: bool, demanded: str | None, context: Context
) -> dict[Source, str]:
    """Give the format of each file that may hold examples."""
    if not is_collection:
        return {source: demanded or _BY_SUFFIX.get(source.suffix, "csv") for source in sources}
    found = {s: demanded or _BY_SUFFIX[s.suffix] for s in sources if s.suffix in _BY_SUFFIX}
    if others := [source.name for source in sources if source not in found]:
        context.notes.append(f"Passed over files of no known format: {listing(others, most=5)}.")
    return found
