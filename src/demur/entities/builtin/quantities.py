"""Numbers, amounts of money and durations."""

from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache

import regex

from demur.entities.builtin.message import Found, Message
from demur.entities.builtin.vocabulary import UNIT_SECONDS, any_of, vocabulary, whole

_SCALES = {"k": 10**3, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_SCALES |= {"dozen": 12, "grand": 10**3}
_DIGITS = (
    r"\d{1,3}(?:[.,]\d{2,3}){1,5}(?:[.,]\d{1,6})?|\d{1,18}(?:[.,]\d{1,12})?|(?<![\w.])\.\d{1,12}"
)
_NUMBER = (
    r"(?<minus>(?<!\S)(?:-|minus ))?(?<halved>half a (?=100))?"
    rf"(?<digits>{_DIGITS})(?: ?(?<scale>{any_of(_SCALES)})\b)?"
)
# Only a currency tells "3m" from metres and minutes.
_MONEY_SCALES = {"m": 10**6, "bn": 10**9}
_SUM = rf"{_NUMBER}(?<money_scale>{any_of(_MONEY_SCALES)})?"
# A unit may follow at once, as in "5kg", but an ordinal is no number.
_ANY_NUMBER = regex.compile(rf"(?<![\p{{Latin}}\d]|\d[.,]){_NUMBER}(?!\d|[.,]\d|(?:st|nd|rd|th)\b)")
# Duckling's names, which are a sign for some currencies and a code for the rest.
_CURRENCIES = {
    "$": "$ dollar dollars buck bucks",
    "EUR": "€ eur euro euros",
    "£": "£ pound pounds quid",
    "INR": "₹ inr rs rs. rupee rupees",
    "JPY": "¥ jpy yen",
    "USD": "usd us$",
    "cent": "¢ cent cents pence penny pennies",
}
_CODES = "aed aud brl cad chf cny czk dkk gbp hkd ils krw mxn nok nzd pln rub sar sek sgd thb zar"
_UNITS = {name: unit for unit, names in _CURRENCIES.items() for name in names.split()}
_UNITS |= {code: code.upper() for code in _CODES.split()}
_UNIT = rf"(?<unit>{any_of(_UNITS)}|\p{{Sc}})"
_AMOUNT = whole(
    rf"(?:{_UNIT} ?{_SUM}(?: dollars?)?|(?:{_SUM} ?|an? (?=\p{{L}})){_UNIT})"
    r"(?: (?:and )?(?<cents>\d\d?) (?:cents?|pence))?"
)
_IDIOMS = {
    "half an hour": 30,
    "half hour": 30,
    "quarter of an hour": 15,
    "an hour and a half": 90,
    "3 quarters of an hour": 45,
}


def find_numbers(message: Message) -> Iterator[Found]:
    """Find numbers, in digits or in words."""
    for match in _ANY_NUMBER.finditer(message.text):
        if (number := _number(match, message)) is not None:
            yield message.found(*match.span(), value=_plain(number))


def find_amounts(message: Message) -> Iterator[Found]:
    """Find numbers with a currency."""
    for match in _AMOUNT.finditer(message.text):
        if (number := _number(match, message)) is not None:
            number *= _MONEY_SCALES.get(match["money_scale"], 1)
            value = _plain(number + Decimal(match["cents"] or 0) / 100)
            yield message.found(*match.span(), value=value, unit=_UNITS.get(u := match["unit"], u))


def find_durations(message: Message) -> Iterator[Found]:
    """Find lengths of time."""
    for start, end, value, unit in durations(message):
        normalized = {"value": value * UNIT_SECONDS[unit], "unit": "second"}
        yield message.found(
            start, end, value=value, unit=unit, normalized=normalized, **{unit: value}
        )


def durations(message: Message) -> Iterator[tuple[int, int, int | float, str]]:
    """Give the span, the count and the unit of each. "2 hours and 5 minutes" is one, in minutes."""
    runs: list[tuple[int, int, Decimal, str]] = []
    for match in _duration_pattern(message.locale).finditer(message.text):
        if match["idiom"]:
            number, unit = Decimal(_IDIOMS[match["idiom"]]), "minute"
        elif (read := _number(match, message)) is not None:
            number = abs(read) + Decimal("0.5" if match["half"] else 0)
            unit = message.vocabulary.units[match["unit"]]
        else:
            continue
        start, seconds = match.start(), number * UNIT_SECONDS[unit]
        is_smaller = runs and UNIT_SECONDS[unit] < UNIT_SECONDS[runs[-1][3]]
        if is_smaller and message.text[runs[-1][1] : start].strip(" ,") in ("", "and"):
            start, _, earlier, _ = runs.pop()
            seconds += earlier
        runs.append((start, match.end(), seconds, unit))
    for start, end, seconds, unit in runs:
        units = list(UNIT_SECONDS)
        # Duckling counts in whole units: 1.5 hours are 90 minutes.
        smaller = [unit, *(each for each in units[units.index(unit) :: -1] if each != "week")]
        unit = next((each for each in smaller if seconds % UNIT_SECONDS[each] == 0), "second")
        yield start, end, _plain(seconds / UNIT_SECONDS[unit]), unit


@lru_cache(maxsize=16)
def _duration_pattern(locale: str) -> regex.Pattern[str]:
    words = vocabulary(locale)
    article = r"|an?(?= (?!second))" if words.language == "en" else ""
    return whole(
        rf"(?<idiom>{any_of(_IDIOMS)})|(?:{_NUMBER}{article})(?<half> and a half)?[ -]?"
        rf"(?<unit>{any_of(words.units)})(?<half> and a half)?"
    )


def _number(match: regex.Match[str], message: Message) -> Decimal | None:
    """Read a match of `_NUMBER`. With no digits, as in "a dollar", it is 1."""
    from price_parser.parser import parse_number

    digits = regex.sub(r"\d", lambda digit: str(int(digit[0])), match["digits"] or "1")
    if regex.fullmatch(r"(?:\d+\.){2,}\d{1,2}|(?:\d+,){2,}\d{1,2}|\d+\.\d\d\.\d+", digits):
        return None
    # The library takes three last digits for thousands, which in English only a comma sets off.
    is_decimal = regex.fullmatch(r"\d*\.\d+", digits) and message.vocabulary.language == "en"
    number = parse_number(digits, "." if is_decimal else "," if digits[:2] == "0," else None)
    if number is None:
        return None
    number /= 2 if match["halved"] else 1
    return number * _SCALES.get(match["scale"], 1) * (-1 if match["minus"] else 1)


def _plain(number: Decimal) -> int | float:
    return int(number) if number == number.to_integral_value() else float(number)
