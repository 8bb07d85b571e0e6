"""A locale's words for dates and lengths of time, from dateparser's data."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

import regex

from demur.errors import DataError

UNIT_SECONDS = {
    "second": 1,
    "minute": 60,
    "hour": 3_600,
    "day": 86_400,
    "week": 604_800,
    "month": 2_592_000,
    "year": 31_536_000,
}
"""The units of time, with the lengths that Duckling gives them."""
_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
# A shorter form, such as "sun" or "m", is more often something else.
_SHORTEST_WEEKDAY, _SHORTEST_UNIT = 4, 3
_PLAIN_WEEKDAYS = ("mon", "tue", "thu", "fri")
# What dateparser's data lacks.
_MORE_RELATIVES = {
    "en": {"in 1 day": ["tmrw", "tmr", "tomorow", "tommorow", "tommorrow"]},
    "es": {"in 2 day": ["pasado mañana"]},
}


@dataclass(frozen=True)
class Vocabulary:
    """Words in lower case, and what each means."""

    language: str
    region: str | None
    date_order: str
    months: dict[str, int]
    weekdays: dict[str, int]
    """Monday is 0."""
    units: dict[str, str]
    relatives: list[tuple[str, str]]
    """Patterns for phrases such as "tomorrow", longest first, with a meaning such as "in 1 day"."""


@lru_cache(maxsize=16)
def vocabulary(locale: str) -> Vocabulary:
    """Give the words of a locale, such as en-GB or de."""
    from dateparser.languages.loader import default_loader

    language, _, region = locale.partition("-")
    try:
        info = default_loader.get_locale(language).info
    except ValueError as error:
        raise DataError(
            f"Built-in entities do not know the locale {locale}. Give one such as en-GB or de."
        ) from error
    # Only a region that differs from its language's main one has a locale of its own.
    with suppress(ValueError):
        info = default_loader.get_locale(locale).info

    def words(name: str, shortest: int = 1) -> list[str]:
        spellings = (word.lower() for word in info.get(name, ()))
        return [w for w in spellings if len(w) >= shortest or not w.isascii()]

    weekdays = {
        w: i for i, day in enumerate(_WEEKDAYS.split()) for w in words(day, _SHORTEST_WEEKDAY)
    }
    if language == "en":
        weekdays |= {
            short: weekdays[day]
            for day in _WEEKDAYS.split()
            if (short := day[:3]) in _PLAIN_WEEKDAYS
        }
    phrases = {meaning: map(regex.escape, own) for meaning, own in info["relative-type"].items()}
    for meaning, more in _MORE_RELATIVES.get(language, {}).items():
        phrases[meaning] = map(regex.escape, [*info["relative-type"].get(meaning, ()), *more])
    # English counts are read as durations, which know halves and sums as well.
    counted = {} if language == "en" else info.get("relative-type-regex", {})
    relatives = [
        (pattern.replace(r"(\d++[.,]?\d*+)", r"\d{1,6}"), meaning)
        for meaning, patterns in [*phrases.items(), *counted.items()]
        if UNIT_SECONDS.keys() & meaning.split()
        for pattern in patterns
    ]
    return Vocabulary(
        language=language,
        region=region or None,
        date_order=info.get("date_order", "DMY"),
        months={w: i for i, month in enumerate(_MONTHS.split(), 1) for w in words(month)},
        weekdays=weekdays,
        units={word: unit for unit in UNIT_SECONDS for word in words(unit, _SHORTEST_UNIT)},
        relatives=sorted(relatives, key=lambda pair: -len(pair[0])),
    )


def any_of(words: Iterable[str]) -> str:
    """Give a regular expression for any of some words, the longest first."""
    ordered = sorted(words, key=lambda word: (-len(word), word))
    return f"(?:{'|'.join(map(regex.escape, ordered)) or '(?!)'})"


def whole(pattern: str) -> regex.Pattern[str]:
    """Compile a pattern that matches no part of a word or of a number."""
    letter = r"[[\p{L}\d]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]]"
    before, after = rf"(?<!{letter}|\d[.,:/])", rf"(?!{letter}|(?<=\d)[.,:/]\d)"
    return regex.compile(f"{before}(?:{pattern}){after}", regex.VERSION1)
