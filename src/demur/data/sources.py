"""The files behind a path: one file, a folder, or a zip that is read in place."""

import io
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath

from demur.errors import DataError

MAX_BYTES = 500_000_000
"""The largest file of examples, and the most that a zip may expand to."""
MAX_FILES = 100_000
_TOOL_FOLDERS = {"__MACOSX", "__pycache__", "node_modules", "site-packages"}


@dataclass(frozen=True, eq=False)
class Source:
    """One file, with a way to its neighbours."""

    name: str
    """What to call it in a message."""
    path: PurePosixPath
    """Where it lies within the folder or the zip that the user named."""
    read_bytes: Callable[[], bytes]
    tree: dict[PurePosixPath, "Source"] = field(repr=False)

    @property
    def suffix(self) -> str:
        """The ending of the file's name, in lower case."""
        return self.path.suffix.lower()

    def beside(self, name: str) -> "Source | None":
        """Find a file by its path from this file's folder."""
        return self.tree.get(self.path.parent / name)

    def below(self, folder: str) -> list["Source"]:
        """List the files at any depth of a folder, given its path from this file's folder."""
        parts = (self.path.parent / folder).parts
        return [source for path, source in self.tree.items() if path.parts[: len(parts)] == parts]


def list_sources(path: Path, stack: ExitStack) -> tuple[list[Source], bool]:
    """Give the files behind a path, and whether it is a collection. `stack` closes the zips."""
    if not path.exists():
        raise DataError(f"{path} does not exist. Check the path.")
    is_collection = path.is_dir() or path.suffix.lower() == ".zip"
    tree: dict[PurePosixPath, Source] = {}
    sources: list[Source] = []
    for file in _walk(path) if path.is_dir() else [path]:
        place = PurePosixPath(file.relative_to(path).as_posix() if path.is_dir() else file.name)
        if file.suffix.lower() == ".zip":
            sources += _open_zip(file, place if path.is_dir() else PurePosixPath(), tree, stack)
        else:
            sources.append(Source(str(file), place, partial(_read_file, file), tree))
        if len(sources) > MAX_FILES:
            raise DataError(f"{path} holds over {MAX_FILES:,} files. Name the ones to read.")
    tree.update((source.path, source) for source in sources)
    return sources, is_collection


def open_archive(file: Path | io.BytesIO, name: str) -> zipfile.ZipFile:
    """Open a zip, or a format made of one, unless it expands past the limits."""
    try:
        archive = zipfile.ZipFile(file)
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise DataError(f"{name} is cut off or damaged ({error}). Export it again.") from error
    # Python stops reading an entry at its stated size, so the stated sizes can be trusted.
    entries = archive.infolist()
    if len(entries) > MAX_FILES or sum(entry.file_size for entry in entries) > MAX_BYTES:
        archive.close()
        raise DataError(
            f"{name} expands to over {MAX_BYTES // 10**6} MB or {MAX_FILES:,} files, which is the "
            "limit. Give only the files with examples."
        )
    return archive


def _is_clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name in _TOOL_FOLDERS


def _walk(folder: Path) -> Iterator[Path]:
    def fail(error: OSError) -> None:
        raise error

    for parent, folders, files in os.walk(folder, onerror=fail):
        folders[:] = sorted(name for name in folders if not _is_clutter(name))
        paths = (Path(parent, name) for name in sorted(files) if not _is_clutter(name))
        yield from (path for path in paths if path.is_file())


def _read_file(path: Path) -> bytes:
    too_large = path.stat().st_size > MAX_BYTES
    with path.open("rb") as stream:
        # A pipe has no size to check beforehand.
        content = b"" if too_large else stream.read(-1 if path.is_file() else MAX_BYTES + 1)
    if too_large or len(content) > MAX_BYTES:
        raise DataError(
            f"{path} is over {MAX_BYTES // 10**6} MB, the limit for a file of examples."
        )
    return content


def _open_zip(
    file: Path, place: PurePosixPath, tree: dict[PurePosixPath, Source], stack: ExitStack
) -> Iterator[Source]:
    archive = stack.enter_context(open_archive(file, str(file)))

    def read(entry: zipfile.ZipInfo) -> bytes:
        try:
            with archive.open(entry) as stream:
                return stream.read(entry.file_size + 1)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise DataError(
                f"{file}/{entry.filename} cannot be read ({error}). Unzip it, and give the folder."
            ) from error

    for entry in sorted(archive.infolist(), key=lambda entry: entry.filename):
        inner = PurePosixPath(entry.filename.replace("\\", "/").lstrip("/"))
        if not entry.is_dir() and not any(map(_is_clutter, inner.parts)):
            yield Source(f"{file}/{inner}", place / inner, partial(read, entry), tree)
