"""Read the files of a folder or a zip, choose those that are the data, and name the rest."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from demur._utils.model_folder import MANIFEST, is_manifest
from demur._utils.phrasing import count, listing
from demur.data.context import Context, NoExamplesError, UnknownKindError
from demur.data.examples import Example
from demur.data.formats import FORMATS
from demur.data.formats.detection import detect_formats, names_of
from demur.data.labels import means_unknown
from demur.data.languages import language_to_read, same_language
from demur.data.rasa_project import apply_pipeline, holds_rasa_data, project_clutter
from demur.data.sources import Source
from demur.data.splits import choose_splits, split_named, splits_among
from demur.errors import DataError

_MOST_NAMED = 20
_MOST_EXPLAINED = 3


@dataclass(eq=False)
class File:
    """What one source holds. Its context keeps its notes apart until the file is chosen."""

    source: Source
    format: str
    context: Context
    rows: list[Example] = field(default_factory=list)
    error: DataError | None = None
    split: str | None = None

    @classmethod
    def read(cls, source: Source, format: str, context: Context) -> "File":
        """Read a source. An error is kept, since it matters only if the file is chosen."""
        file = cls(source, format, context.child())
        try:
            file.rows = list(FORMATS[format].read(source, file.context))
        except DataError as error:
            file.error = error
        return file

    @cached_property
    def intents(self) -> set[str]:
        """The labels that do not mean unknown."""
        labels = {row.label.strip() for row in self.rows if row.label and not row.is_unknown}
        return {label for label in labels if not means_unknown(label)}

    @cached_property
    def languages(self) -> set[str]:
        """The languages that the rows state."""
        return {row.language for row in self.rows if row.language}

    @property
    def is_export(self) -> bool:
        """Whether this is a platform's whole bot."""
        return FORMATS[self.format].platform is not None and bool(self.rows)


def choose_files(
    sources: list[Source],
    name: str,
    format: str | None,
    choice: tuple[str, str | None],
    context: Context,
) -> list[File]:
    """Give the files to use. `choice` is the purpose, and the split that the user demanded."""
    sources = _without_models(sources)
    clutter = project_clutter(sources)
    _note_clutter([source for source in sources if source in clutter], context)
    formats = detect_formats([s for s in sources if s not in clutter], format, context)
    files = [File.read(source, own, context) for source, own in formats.items()]
    files = _without_other_content(files, context)
    files = _without_strays(files, context)
    files = _in_one_language(files, name, context)
    _mark_splits([file for file in files if file.rows or file.error])
    present = {file.split for file in files if file.rows or file.error}
    wanted = choose_splits(present, *choice, name)
    files = _keep(
        files,
        lambda file: file.split in wanted or not (file.rows or file.error),
        "Left the other splits alone",
        context,
    )
    files = _without_copies(files, context)
    if rasa_files := [file for file in files if file.format.startswith("rasa")]:
        marked = {mark.entity for file in files for row in file.rows for mark in row.entities}
        definitions = [each for file in rasa_files for each in file.context.definitions]
        for file in rasa_files:
            file.context.definitions = []
        context.definitions += apply_pipeline(definitions, sources, marked, context)
    return files


def _keep(
    files: list[File], is_kept: Callable[[File], bool], note: str, context: Context
) -> list[File]:
    """Keep some files, and name the others with their numbers of rows."""
    kept = set(filter(is_kept, files))
    if left := [file for file in files if file not in kept]:
        sizes = ("unreadable" if file.error else count(len(file.rows), "row") for file in left)
        names = (f"{file.source.name} ({size})" for file, size in zip(left, sizes, strict=True))
        context.notes.append(f"{note}: {listing(names, _MOST_NAMED)}.")
    return [file for file in files if file in kept]


def _without_models(sources: list[Source]) -> list[Source]:
    """A model is often saved beside its data, and its files are nothing to read or to name."""
    manifests = (source for source in sources if source.path.name == MANIFEST)
    folders = {source.path.parent for source in manifests if is_manifest(source.read_bytes())}
    folders.discard(PurePosixPath())
    return [source for source in sources if folders.isdisjoint(source.path.parents)]


def _note_clutter(clutter: list[Source], context: Context) -> None:
    formats = detect_formats(list(filter(holds_rasa_data, clutter)), None, context.child())
    files = [file for item in formats.items() if (file := File.read(*item, context)).rows]
    _keep(files, lambda _: False, "Left out examples outside the Rasa project's data/", context)
    if rest := set(clutter) - {file.source for file in files}:
        context.notes.append(f"Left the rest of the Rasa project alone: {names_of(rest)}.")


def _without_other_content(files: list[File], context: Context) -> list[File]:
    others = [file for file in files if isinstance(file.error, NoExamplesError)]
    explained = others
    if any(file.is_export for file in files):
        explained = []
    elif len(others) > _MOST_EXPLAINED or any(file.rows for file in files):
        # Only these have a cause that names an option which has them read. It may hold for all.
        explained = [file for file in others if not isinstance(file.error, UnknownKindError)]
        explained = explained[: 1 if len(others) > _MOST_EXPLAINED else None]
    if rest := [file.source for file in others if file not in explained]:
        context.notes.append(f"Passed over files that hold no labelled examples: {names_of(rest)}.")
    context.notes += [f"Passed over a file: {file.error}" for file in explained]
    return [file for file in files if not isinstance(file.error, NoExamplesError)]


def _without_strays(files: list[File], context: Context) -> list[File]:
    """Beside an export, a repository has settings and tables that only look like examples."""
    if not (exports := [file for file in files if file.is_export]):
        return files
    intents = {intent for file in exports for intent in file.intents}

    def belongs(file: File) -> bool:
        if FORMATS[file.format].platform or (file.format.startswith("rasa") and not file.error):
            return True
        is_put_beside = file.format != "json" and len(file.source.path.parts) == 1
        is_unknown_alone = any(row.label != "" for row in file.rows) and not file.intents
        return is_put_beside or is_unknown_alone or not intents.isdisjoint(file.intents)

    note = "Left out files that share no intent with the bot's export. Name one to read it"
    return _keep(files, belongs, note, context)


def _in_one_language(files: list[File], name: str, context: Context) -> list[File]:
    """Some platforms export a file for each language."""
    by_format = defaultdict(list)
    for file in files:
        if file.is_export and not file.source.members and len(file.languages) == 1:
            by_format[file.format].append(file)
    left: set[File] = set()
    for alike in by_format.values():
        codes = {file: min(file.languages) for file in alike}
        usual = min(codes.values(), key=lambda c: (not same_language(c, "en-US"), c[:2] != "en", c))
        chosen = language_to_read(set(codes.values()), usual, name, context.child())
        left |= {file for file, code in codes.items() if not same_language(code, chosen)}
    note = "Left out the other languages. Pass --language to choose"
    return _keep(files, lambda file: file not in left, note, context)


def _without_copies(files: list[File], context: Context) -> list[File]:
    """A repository often has one bot twice, as a folder and a zip or in two formats."""
    seen: set[tuple[str, str | None]] = set()
    copies = set()
    for file in sorted(files, key=lambda file: -len(file.rows)):
        if file.is_export:
            rows = {(row.text.strip().lower(), row.label) for row in file.rows}
            if rows <= seen:
                copies.add(file)
            seen |= rows
    note = "Left out what only repeats another export"
    return _keep(files, lambda file: file not in copies, note, context)


def _mark_splits(files: list[File]) -> None:
    """A split is marked by a file's own name, or else by the nearest folder named for one."""

    def own_name(file: File) -> str:
        path = file.source.path
        return path.name if split_named(path.suffix[1:]) else path.stem

    def folder_name(file: File) -> str:
        return next(filter(split_named, reversed(file.source.path.parent.parts)), "other")

    # Rasa's files are split by topic, and any topic may add to intents such as inform.
    by_name = all(file.format.startswith("rasa") for file in files)
    for name_of in (own_name, folder_name):
        intents = defaultdict[str, set[str]](set)
        for file in files:
            intents[name_of(file)] |= file.intents
        splits = splits_among(intents, by_name=by_name)
        for file in files:
            file.split = file.split or splits[name_of(file)]
