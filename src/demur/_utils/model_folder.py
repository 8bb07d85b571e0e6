"""A folder of files and the manifest that holds their checksums. It is whole at every instant.

A save writes each changed file beside the old one, under a name with its checksum. Replacing the
manifest is the one step that changes the model. The new files then take their plain names, and
until they have, a reader finds them by the checksums. The folder itself is never moved, so it may
be a mount point or the working directory.
"""

import hashlib
import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from demur._utils.atomic import naming
from demur._version import __version__
from demur.errors import ModelError

FORMAT_VERSION = 2
MANIFEST = "manifest.json"
_FORMAT = "demur-model"
_PENDING = re.compile(r"(?P<name>.+)\.[0-9a-f]{16}\.new")
_MAX_MANIFEST_BYTES = 50_000_000
_REMEDY = "Copy the model again, or train it again."

Manifest = dict[str, Any]


def check_folder(folder: Path, required: Collection[str]) -> None:
    """Refuse a path that cannot be written, or that holds anything but a model, whole or not."""
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not existing.is_dir():
        raise ModelError(f"{existing} is a file, and a model is a folder. Choose another path.")
    try:
        if existing == folder and not _is_empty(folder) and not _is_model(folder, required):
            raise ModelError(
                f"{folder} is not a demur model, so it is left as it is. Choose a new or empty "
                "folder."
            )
        tempfile.TemporaryFile(dir=existing).close()
    except OSError as error:
        raise ModelError(
            f"The model cannot be written to {existing}: {error.strerror}. Choose another path."
        ) from error


def _is_empty(folder: Path) -> bool:
    # A new volume holds lost+found, and a first save that was killed leaves pending files.
    return all(f.name == "lost+found" or _PENDING.fullmatch(f.name) for f in folder.iterdir())


def _is_model(folder: Path, required: Collection[str]) -> bool:
    if all((folder / name).is_file() for name in required):
        return True
    if not (folder / MANIFEST).is_file():
        return False
    with (folder / MANIFEST).open("rb") as manifest:
        return is_manifest(manifest.read(200))


def is_manifest(content: bytes) -> bool:
    """Say whether a file begins as a model's manifest does."""
    return f'"format": "{_FORMAT}"'.encode() in content[:200]


def write_folder(
    folder: Path, described: Manifest, files: dict[str, bytes], ours: Collection[str]
) -> None:
    """Replace a folder's model. Files whose names are not among `ours` are left alone."""
    digests = {name: _sha256(content) for name, content in files.items()}
    versions = {"format": _FORMAT, "format_version": FORMAT_VERSION, "demur_version": __version__}
    manifest = versions | described | {"sha256": digests}
    manifest["checksum"] = _checksum(manifest)
    written = json.dumps(manifest, indent=2, default=np.generic.item).encode()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with _locked(folder):
            _settle(folder, ours)
            try:
                for name, content in files.items():
                    if _matching(folder / name, digests[name]) is None:
                        _write_pending(folder / name, content)
                _write_pending(folder / MANIFEST, written).replace(folder / MANIFEST)
            finally:
                # The model is whole without this step, and the next save takes it again.
                with suppress(OSError):
                    _settle(folder, ours)
    except OSError as error:
        cause = f"{error.filename or folder}: {error.strerror}"
        raise ModelError(f"The model cannot be written to {cause}.") from error


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Let saves take turns. The lock ends with its process, so a kill leaves none behind."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # Some network file systems lock no folders.
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _pending(path: Path, sha256: str) -> Path:
    return path.with_name(f"{path.name}.{sha256[:16]}.new")


def _write_pending(path: Path, content: bytes) -> Path:
    pending = _pending(path, _sha256(content))
    with naming(path), pending.open("wb") as stream:
        if path.exists():
            shutil.copymode(path, pending)
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())
    return pending


def _settle(folder: Path, ours: Collection[str]) -> None:
    """Give the manifest's files their plain names, and delete those of any other model."""
    try:
        digests = _parse_manifest(folder)["sha256"]
    except (ModelError, FileNotFoundError):
        digests = {}
    for path in list(folder.iterdir()):
        pending = _PENDING.fullmatch(path.name)
        if pending and (name := pending["name"]) in ours:
            if name in digests and _matching(path, digests[name]) is not None:
                path.replace(folder / name)
            else:
                path.unlink()
        elif digests and path.name in ours and path.name not in (MANIFEST, *digests):
            path.unlink()


def read_folder(
    folder: Path, ours: Collection[str], removable: Collection[str]
) -> tuple[Manifest, dict[str, bytes]]:
    """Give the manifest and the files of one model, checked, even while another is being saved."""
    while True:
        stamp = _stamp(folder / MANIFEST)
        manifest = read_manifest(folder)
        digests = manifest["sha256"]
        if unknown := sorted(digests.keys() - set(ours)):
            raise ModelError(
                f"{folder} has parts that demur {__version__} does not know "
                f"({', '.join(unknown)}). Upgrade demur, or train the model again."
            )
        found = {name: _read_file(folder / name, digests[name]) for name in digests}
        lacking = [folder / name for name, content in found.items() if content is None]
        if lacking and _stamp(folder / MANIFEST) != stamp:
            continue
        for path in lacking:
            if path.exists():
                fault = "is cut off or altered: it does not match its checksum"
                raise ModelError(f"{path} {fault}. {_REMEDY}")
            if path.name not in removable:
                raise ModelError(f"{path} is missing. {_REMEDY}")
        return manifest, {name: content for name, content in found.items() if content is not None}


def _stamp(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        state = path.stat()
        return state.st_ino, state.st_ctime_ns
    return None


def _read_file(path: Path, sha256: str) -> bytes | None:
    try:
        # In this order, since a save may rename the first to the second at any time.
        pending = _matching(_pending(path, sha256), sha256)
        return _matching(path, sha256) if pending is None else pending
    except OSError as error:
        raise ModelError(f"{path} cannot be read: {error.strerror}.") from error


def _matching(path: Path, sha256: str) -> bytes | None:
    """Give a file's content if it has this checksum."""
    with suppress(FileNotFoundError):
        if path.is_file() and _sha256(content := path.read_bytes()) == sha256:
            return content
    return None


def read_manifest(folder: Path) -> Manifest:
    """Give the manifest, after checking that it is unaltered and of a format that we read."""
    if not folder.exists():
        raise ModelError(f"There is no model at {folder}. Make one: demur train DATA -o {folder}")
    try:
        if not (folder / MANIFEST).is_file():
            raise ModelError(
                f"{folder} is not a demur model: it has no {MANIFEST}. Give the folder that "
                "`demur train` wrote."
            )
        return _parse_manifest(folder)
    except OSError as error:
        raise ModelError(f"{folder / MANIFEST} cannot be read: {error.strerror}.") from error


def _parse_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    try:
        with path.open("rb") as stream:
            manifest = json.loads(stream.read(_MAX_MANIFEST_BYTES))
    except (ValueError, RecursionError) as error:
        raise ModelError(f"{path} is cut off or damaged ({error}). {_REMEDY}") from error
    if not isinstance(manifest, dict) or manifest.get("format") != _FORMAT:
        raise ModelError(
            f"{folder} is not a demur model. Give the folder that `demur train` wrote."
        )
    version = manifest.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise ModelError(
            f"{folder} has model format {version}, which is newer than the format "
            f"{FORMAT_VERSION} that demur {__version__} reads. Upgrade demur."
        )
    if manifest.get("checksum") != _checksum(manifest):
        raise ModelError(f"{path} was altered: it does not match its checksum. {_REMEDY}")
    return manifest


def _checksum(manifest: Manifest) -> str:
    """Digest the content and not its layout, so that a change of line ends does no harm."""
    content = {key: value for key, value in manifest.items() if key != "checksum"}
    return _sha256(json.dumps(content, sort_keys=True, default=np.generic.item).encode())


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
