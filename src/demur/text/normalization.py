"""Make the spellings of a message that mean the same come out the same."""

import re
import unicodedata

import regex

from demur.errors import DataError

MAX_MESSAGE_CHARACTERS = 100_000
"""The longest message accepted, in training and in prediction."""
READ_CHARACTERS = 4_000
"""How much of a message is read. That is more than 512 tokens, the most that an encoder takes."""

WORD = regex.compile(r"\p{Han}|[[\p{L}\p{M}]--\p{Han}]+", regex.VERSION1)
"""A run of letters, or one Chinese character."""

_STRAIGHT_QUOTES = str.maketrans(dict.fromkeys("‘’‚‛ʼ`´", "'") | dict.fromkeys("“”„‟«»", '"'))
# Zero-width and direction marks, variation selectors, skin tones and lone surrogates.
_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{Emoji_Modifier}\p{Cs}]")
_CONTROL = regex.compile(r"\p{Cc}")
_REPEATED_SYMBOL = regex.compile(r"(\p{Extended_Pictographic}|[!?.,])(?: ?\1)+")
_REPEATED_MARK = re.compile(r"[!?.,] ?[!?.,]")
_OPENING_MARKS = "¡¿ "
_CLOSING_MARKS = ".,!?;:。、،؟।۔ "


def tidy(text: str) -> str:
    """Fold letter case, accent forms, quote styles and white space, and keep the punctuation."""
    if text.isascii() and text.isprintable():
        return " ".join(text.replace("`", "'").lower().split())
    if not text.isascii():
        # The quotes go first: NFKC would split an acute accent, used as an apostrophe, in two.
        text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text).translate(_STRAIGHT_QUOTES))
        text = unicodedata.normalize("NFKC", text.casefold())
    return " ".join(_CONTROL.sub(" ", text).translate(_STRAIGHT_QUOTES).lower().split())


def normalize(text: str) -> str:
    """Tidy a message, and drop repeated emoji and the punctuation around the sentence."""
    return normalize_tidied(tidy(text))


def normalize_tidied(text: str) -> str:
    """Do as `normalize` does, to a text that is tidy."""
    if not text.isascii() or _REPEATED_MARK.search(text):
        text = _REPEATED_SYMBOL.sub(r"\1", text)
    # A message of punctuation alone, such as "?", can be an example too.
    return text.lstrip(_OPENING_MARKS).rstrip(_CLOSING_MARKS) or text


def prepare(text: str) -> str:
    """Give the part of a message that a model reads."""
    return normalize(text)[:READ_CHARACTERS].rstrip()


def check_length(text: str, place: str) -> None:
    """Refuse a message that is over the limit."""
    if len(text) > MAX_MESSAGE_CHARACTERS:
        raise DataError(
            f"{place}: the text has {len(text):,} characters, and the limit is "
            f"{MAX_MESSAGE_CHARACTERS:,}. Shorten it."
        )
