"""Phrases that name a day, or a longer or shorter period, and the moment at which each starts."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from functools import lru_cache
from typing import Any, NamedTuple

import regex

from demur.entities.builtin.message import Message
from demur.entities.builtin.quantities import durations
from demur.entities.builtin.vocabulary import UNIT_SECONDS, any_of, vocabulary, whole

_FINER = {"year": "month", "month": "day", "week": "day", "day": "hour", "hour": "minute"}
_FINER |= {"minute": "second", "second": "second"}
_ELAPSING = ("hour", "minute", "second")
_AHEAD = regex.compile(r"(?r)\b(?:in|after) (?:about )?$")
_AFTER = regex.compile(r"(?: (?<ago>ago)| from now| from today| later|'? time)\b")
_ORDINAL = r"(?:st|nd|rd|th|er|\.)"
_YEAR = r"(?:19|20)\d\d"
# "Sat" and "sun" are days only beside a word or a time that says so.
_SHORT_WEEKDAYS = {"wed": 2, "weds": 2, "thur": 3, "thurs": 3, "sat": 5, "sun": 6}
_SHORT = any_of(_SHORT_WEEKDAYS)
_SHORT_WEEKDAY = (
    rf"(?<=\b(?:on|this|next|last|by|until) ){_SHORT}"
    rf"|{_SHORT}(?=,? (?:at )?(?:\d\d?(?::\d\d| ?[ap]m\b)|morning|afternoon|evening)| at \d)"
)
_NEXT = r"nächste[nr]?|próxim[oa]|prochain|prossim[oa]|volgende"
_LAST = r"letzte[nr]?|pasado|passad[oa]|dernier|scors[oa]|vorige|afgelopen"
# In some languages the word for tomorrow also means morning.
_MORNING = regex.compile(r"(?r)\b(?:guten|heute|gestern|am|jeden|goede|la|esta|cada) $")
_MORNINGS = ("morgen", "mañana")


class Period(NamedTuple):
    """A span of `Message.text`, the local time that it names, and how exact that is."""

    start: int
    end: int
    moment: datetime
    grain: str


def find_days(message: Message) -> Iterator[Period]:
    """Find weekdays, dates and relative phrases. They may overlap."""
    now = message.reference.replace(tzinfo=None, microsecond=0)
    weekdays, dates, relatives = _patterns(message.locale)
    for match in weekdays.finditer(message.text):
        yield Period(*match.span(), _weekday(match, message, floor(now, "day")), "day")
    for match in dates.finditer(message.text):
        if moment := _date(match, message, now):
            yield Period(*match.span(), moment, "month" if match["alone"] else "day")
    for match in relatives.finditer(message.text):
        if match[0] in _MORNINGS and _MORNING.search(message.text, 0, match.start()):
            continue
        meaning = message.vocabulary.relatives[int(str(match.lastgroup)[1:])][1]
        count = regex.search(r"\d+", meaning.replace("\\1", match[0]))
        (unit,) = UNIT_SECONDS.keys() & meaning.split()
        number = int(count[0]) * (-1 if "ago" in meaning else 1) if count else 0
        yield from _shifted(message, *match.span(), number, unit, is_counted="\\1" in meaning)
    if message.vocabulary.language == "en":
        for start, end, length, unit in durations(message):
            before, after = _AHEAD.search(message.text, 0, start), _AFTER.match(message.text, end)
            if before or after:
                span = before.start() if before else start, after.end() if after else end
                sign = -1 if after and after["ago"] else 1
                yield from _shifted(message, *span, sign * int(length), unit, is_counted=True)


def floor(moment: datetime, grain: str) -> datetime:
    """Give the start of the minute, the day or the other period that holds a moment."""
    if grain == "week":
        return floor(moment, "day") - timedelta(days=moment.weekday())
    firsts: dict[str, Any] = {"month": 1, "day": 1, "hour": 0, "minute": 0, "second": 0}
    finer = list(firsts)[["year", *firsts].index(grain) :]
    return moment.replace(microsecond=0, **{field: firsts[field] for field in finer})


@lru_cache(maxsize=16)
def _patterns(locale: str) -> tuple[regex.Pattern[str], ...]:
    words = vocabulary(locale)
    weekday, month = any_of(words.weekdays), rf"(?<month>{any_of(words.months)})"
    day, year = r"(?<day>[0-3]?\d)", rf"(?:\.?,? (?:de )?(?<year>{_YEAR}))?"
    # "May" and "march" name a month only where no verb could stand.
    alone = any_of(word for word in words.months if len(word) > 3 and word != "march")
    dates = [
        rf"(?<numeric>{_YEAR}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]{_YEAR}"
        r"|(?!24/7|1/2\b(?!/))\d\d?/\d\d?(?:/\d\d)?)",
        rf"(?:(?<year>{_YEAR})年)?(?<month>1?\d)月{day}[日号]",
        rf"(?:the )?{day}{_ORDINAL}? ?(?:of |de )?{month}(?! (?:i|we|be)\b){year}",
        rf"{month}\.? ?(?:the )?{day}(?:st|nd|rd|th)?(?! ?[ap]m\b){year}",
        rf"(?<alone>{month} (?<year>{_YEAR})|(?<=\bin ){month}|(?={alone}\b){month}"
        rf"|(?<=\b(?:for|of|until|since) |^){month}(?= ?[.,!?]|$))",
        rf"(?:(?<=\b(?:on|by|for|until|from|to) )|^)the {day}(?:st|nd|rd|th)"
        r"(?= ?[.,!?]|$| (?:at|to|until|and|for|please|in)\b)",
    ]
    short = f"|{_SHORT_WEEKDAY}" if words.language == "en" else ""
    relatives = (f"(?<r{index}>{pattern})" for index, (pattern, _) in enumerate(words.relatives))
    return (
        whole(
            rf"(?:(?:this coming|this|(?<next>next|{_NEXT})|(?<last>last|{_LAST})) )?"
            rf"(?<name>{weekday}{short})"
            rf"(?: (?<next>(?:of )?next week|{_NEXT})| (?<last>last week|{_LAST}))?"
        ),
        whole(rf"(?:{weekday},? )?(?:{'|'.join(dates)})"),
        whole("|".join(relatives)),
    )


def _weekday(match: regex.Match[str], message: Message, today: datetime) -> datetime:
    """A bare "Friday" is the first after today, and "next Friday" is next week's."""
    ahead = (_SHORT_WEEKDAYS | message.vocabulary.weekdays)[match["name"]] - today.weekday()
    if match["next"]:
        return today + timedelta(days=ahead + 7)
    if match["last"] == "last week":
        return today + timedelta(days=ahead - 7)
    if match["last"]:
        return today - timedelta(days=-ahead % 7 or 7)
    return today + timedelta(days=ahead % 7 or 7)


def _date(match: regex.Match[str], message: Message, now: datetime) -> datetime | None:
    """Give a date. One that leaves out its year or its month is the next such, from today on."""
    year, day, name = match["year"], match["day"], match["month"] or ""
    month = int(name) if name.isdecimal() else message.vocabulary.months.get(name)
    if match["numeric"]:
        first, second, *rest = map(int, regex.split(r"\D", match["numeric"]))
        if first > 99:
            year, month, day = str(first), second, str(rest[0])
        else:
            day_first = first > 12 or (second <= 12 and message.vocabulary.date_order == "DMY")
            month, day = (second, str(first)) if day_first else (first, str(second))
            year = str(rest[0] + 2000 * (rest[0] < 100)) if rest else ""
    today = floor(now, "day" if day else "month")
    # The next 29 February may be eight years away.
    for each_year in [int(year)] if year else range(now.year, now.year + 9):
        for each_month in range(1, 13) if month is None else [month]:
            with suppress(ValueError):
                moment = datetime(each_year, each_month, int(day or 1))
                if year or moment >= today:
                    return moment
    return None


def _shifted(
    message: Message, start: int, end: int, number: int, unit: str, is_counted: bool
) -> Iterator[Period]:
    """Count from the reference time. "Tomorrow" is a day, and "in 1 day" keeps the hour."""
    from dateutil.relativedelta import relativedelta

    steps: dict[str, Any] = {f"{unit}s": number}
    zone, grain = message.reference.tzinfo, _FINER[unit] if is_counted else unit
    # Two hours are two hours also on the night when the clocks change.
    base = message.reference.astimezone(timezone.utc if unit in _ELAPSING else zone)
    with suppress(ValueError, OverflowError):
        moment = (base + relativedelta(**steps)).astimezone(zone).replace(tzinfo=None)
        if 1000 <= moment.year <= 3000:
            yield Period(start, end, floor(moment, grain), grain)
