"""Bytes → text, in the encodings that editors and spreadsheets save."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import IO, Any

from demur.errors import DataError

MAX_LINE_CHARACTERS = 10_000_000
_SAMPLE_BYTES = 1 << 16
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
_SHOWN_CHARACTERS = 200
_UNDECODED = re.compile("\udcff")
# Unlike surrogateescape, this marks bad bytes in UTF-16 too.
_MARK_UNDECODED = "demur.mark"
codecs.register_error(_MARK_UNDECODED, lambda error: ("\udcff", error.end))
# Western text has an accent here and there. Any other script is made of such bytes.
_RUN_OF_HIGH_BYTES = re.compile(rb"[\x80-\xff]{3,}")


def choose_encoding(stream: "io.BufferedReader[Any]", name: str, notes: list[str]) -> str:
    """Find a stream's encoding and leave its position alone. A pipe without a mark is UTF-8."""
    head = stream.peek(4)
    for mark, encoding in _MARKS.items():
        if head.startswith(mark):
            return encoding
    # UTF-16 without a mark has a zero beside each Latin letter, always on the same side.
    even, odd = head[0:40:2].count(0), head[1:40:2].count(0)
    if abs(even - odd) > 2:
        return "utf-16-le" if odd > even else "utf-16-be"
    if not stream.seekable():
        return "utf-8"
    sample = _lines_that_are_not_utf8(stream)
    stream.seek(0)
    if not sample:
        return "utf-8"
    encoding = "cp1252"
    if sum(map(len, _RUN_OF_HIGH_BYTES.findall(sample))) * 2 > sum(b > 127 for b in sample):
        from charset_normalizer import from_bytes

        encoding = best.encoding if (best := from_bytes(sample).best()) else encoding
    notes.append(f"{name} is not UTF-8, and was read as {encoding}. If not so, pass --encoding.")
    return encoding


def _lines_that_are_not_utf8(stream: IO[bytes]) -> bytes:
    """Sample such lines. Give none if most accented lines are UTF-8: the rest are then damage."""
    sample, valid, invalid = bytearray(), 0, 0
    while len(sample) < _SAMPLE_BYTES and (line := stream.readline(4 * MAX_LINE_CHARACTERS)):
        if not line.isascii():
            try:
                line.decode()
                valid += 1
            except UnicodeDecodeError:
                sample += line[:_SAMPLE_BYTES]
                invalid += 1
    return bytes(sample) if invalid > 4 * valid else b""


def decode_lines(
    stream: IO[bytes],
    name: str,
    encoding: str | None,
    notes: list[str],
    longest: int = MAX_LINE_CHARACTERS,
    damage: dict[int, str] | None = None,
) -> Iterator[str]:
    """Give a stream's lines, each ending in a line feed whatever the file's line ends are.

    With `damage`, a bad line is patched up and its error is left there under its number.
    """
    buffered = stream if isinstance(stream, io.BufferedReader) else io.BufferedReader(stream)  # type: ignore[type-var]
    encoding = encoding or choose_encoding(buffered, name, notes)
    try:
        text = io.TextIOWrapper(buffered, encoding, errors=_MARK_UNDECODED)
    except LookupError as error:
        raise DataError(f"There is no encoding {encoding!r}. Try utf-8 or cp1252.") from error
    undecodable = (
        f"this is not {encoding.removesuffix('-sig')} text. Save the file as UTF-8, or pass "
        "--encoding."
    )
    try:
        for number, line in enumerate(iter(lambda: text.readline(longest + 1), ""), 1):
            if fault := _fault(line, longest, undecodable):
                if damage is None:
                    raise DataError(f"{name}:{number}: {fault}")
                damage[number], rest = f"{name}:{number}: {fault}", line
                while len(rest) > longest and not rest.endswith("\n"):
                    rest = text.readline(longest + 1)
                line = line[:_SHOWN_CHARACTERS] + "\n" if len(line) > longest else line
                line = _UNDECODED.sub("\ufffd", line).replace("\0", "\ufffd")
            # Files that were joined end to end have a byte order mark in the middle too.
            yield line.removeprefix("\ufeff")
    except UnicodeError as error:
        raise DataError(f"{name}:1: {undecodable}") from error
    finally:
        # The stream is the caller's to close.
        if not buffered.closed:
            text.detach()


def _fault(line: str, longest: int, undecodable: str) -> str | None:
    if len(line) > longest:
        return f"the line is over {longest:,} characters long."
    if "\0" in line:
        return (
            "there is a NUL character, which no text holds. Remove it, or save the file as UTF-8 "
            "text."
        )
    return undecodable if not line.isascii() and _UNDECODED.search(line) else None
