"""Whether an English message reports a trouble, or says that there is none."""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

import regex

_NEGATION = (
    r"not|no|never|none|nothing|nobody|neither|without|cannot|\w+n't|"
    r"(?:do|does|did|is|was|are|were|has|have|had|ca|wo|could|would|should)n(?:t|[; ]t)"
)
_TROUBLE = (
    r"problems?|issues?|troubles?|errors?|difficult\w*|mistakes?|wrong\w*|incorrect\w*|bad|"
    r"fail\w*|declin\w+|reject\w*|denied|refused|blocked|locked|frozen|stopped|"
    r"broken?|damag\w+|defect\w*|faulty|crash\w*|stuck|pending|delay\w*|late|slow|expired|gone|"
    r"los[et]|miss(?:ing|ed)|misplaced|stole\w*|forg[eo]t\w*|disappear\w*|vanish\w*|"
    r"overcharg\w+|twice|double\w*|duplicat\w+|less|instead|"
    r"fraud\w*|suspicious|strange|weird|compromised|hacked|"
    r"un(?:able|authori[sz]ed|familiar|recogni[sz]ed|successful\w*)|"
    r"cancell?ed|revert\w*|reversed|wait(?:ing|ed)"
)
# A trouble, unless the message goes on to say that it was right.
_COST = r"fees?|charg(?:es?|ed|ing)|extra"
_WELL = (
    r"success\w*|succeed\w*|accepted|approved|allowed|fine|ok|okay|resolved|fixed|solved|refunded|"
    r"replaced|(?:recovered|found)(?! out| that| an? )(?: (?:my|the) (?:lost|stolen|missing))?|"
    r"unblocked|unlocked|recogni[sz]e[ds]?|"
    r"correct(?:ly|ed)|(?<=(?:the|is|was|are|were) )correct|properly|accurate|able to|possible|"
    r"(?:went|go(?:es|ne|ing)?|came|come) through|show(?:n|ed) up|appeared|arrived|delivered|"
    r"posted|updated|completed?|processed|reflect(?:ed|s)|verified|cleared|credited|available|"
    r"work(?:s|ed|ing)?|right (?:amount|rate)|(?:is|was|went) right|matche[sd]|as expected|"
    r"remember(?:ed)?|i (?:can|could)|(?<=why )can(?= )|can now|(?:got|gave) (?:\w+ ){1,2}back|"
    r"(?<=(?:'ve|have|has) (?:already |now )?)(?:received|got(?:ten)?(?= (?:my|it)\b))|"
    r"(?<=(?:payment|money|deposit|refund|\bit|\bi|that i) )did(?= \w)|only once|"
    r"(?:'s|is|are)(?: now)? (?:mine|there now|still t?here|showing up)|"
    r"(?<!not |n't )let(?:s|ting)? me(?! know)|(?<=i )(?:now )?understand|figured (?:it )?out"
)
# A negation that falls on one of these is a trouble, whatever follows: "I don't know this fee".
_STOPS_NEGATION = (
    r"sure|know|understand|recall|make|made|do|expect\w*|authori[sz]e\w*|think|reali[sz]e|idea|"
    r"aware|told|warn\w*|like|use|this|that(?:'s)?|these|yet|want|supposed|happy|"
    r"(?<=n't )my(?= \w+ \w+ \w)|why|what|how|where|if|because"
)
_TOKEN = regex.compile(
    rf"(?:(?P<well>{_WELL})|(?P<no>{_NEGATION})|(?P<trouble>{_TROUBLE})|(?P<cost>{_COST})|"
    rf"(?P<stop>{_STOPS_NEGATION})|(?P<end>and|but|so))(?![\w'])|[\w']++|(?P<end>[.,;:!?]| - )"
)
# This negation denies no trouble that follows it, as in "can't log in account locked".
_INABILITY = regex.compile(r"c(?:an ?|a|ould ?)n[o'; ]?t (?!(?:see|find|spot) an?y?\b)")
# What follows one of these is hoped for or supposed, and is no fact: in its clause, or its phrase.
_UNREAL = regex.compile(
    r"want(?:ed)?|need(?:s|ed)?|like|if|whether|until|till|before|wonder\w*|thought|assumed|hope|"
    r"hoping|should(?:n't)?|would|supposed|expect\w*|will|when|how|what|which|where|please|"
    r"believed|says|said|told|claims|usually|normally|always|check"
)
_BRIEFLY_UNREAL = {"to", "be", "get", "make", "sure"}
_OPENS_QUESTION = {"am", "is", "are", "was", "has", "have", "did", "do", "does", "can", "could"}
# How many words a negation, a phrase and a clause reach.
_SCOPE, _PHRASE, _CLAUSE = 6, 3, 100
_NOW = regex.compile(r"\b(?:now|finally|already|after all|since been|(?:has|have) been refunded)\b")
_DISMISSAL = regex.compile(
    r"\b(?:no need (?:for|to) (?:\w+ )?(?:help|assist\w*)|no (?:\w+ )?help (?:is )?needed)\b"
)
_OBJECTS = regex.compile(
    r"\b(?:but|however|though|although|except|yet|only(?! once)|still(?! t?here))\b"
)
_WANTS = regex.compile(r"\b(?:want|need|like|please|help)\b")
_ASKS_HOW = regex.compile(r"how (?:to|(?:do|can|should) (?:i|we|you)) [^.?!]*")
_KNOWS = regex.compile(
    r"(?:i(?: already| now| do)? know|i(?:'m| am) aware)(?:(?!n't| not| it| but)[^.,?])+"
)
_MISHAP = regex.compile(
    r"(?:i|you|my|the|an?|\w+ \w+ (?:is|was))\b[^.,?]*"
    r"\b(?:mistakenly|accidentally|by (?:mistake|accident)|unexpectedly)\b"
    r"(?:(?!\b(?:how(?! did)|what(?! happened)|can|could|want|need|please|help)\b).)*"
)
# A short reply, such as "no problem", reports nothing.
_FEWEST_WORDS = 3


class Report(IntEnum):
    """What a message says of the state of things."""

    NOTHING = 0
    TROUBLE = 1
    """Something is wrong, or did not happen: "my card has not arrived"."""
    NO_TROUBLE = 2
    """It denies a trouble: "my pin is not blocked"."""
    SUCCESS = 3
    """Something went well: "the transfer went through"."""
    MISHAP = 4
    """Something was done that was not meant: "I accidentally booked a table"."""
    KNOWLEDGE = 5
    """Its sender has the answer: "I already know the exchange rate"."""


class _Sign(NamedTuple):
    report: Report
    clause_start: int
    is_cost: bool = False


def report_of(text: str) -> Report:
    """Read a normalized message."""
    signs = [*_signs(text)]
    troubles = [sign for sign in signs if sign.report == Report.TROUBLE]
    if _is_long_enough(text):
        if _MISHAP.fullmatch(text):
            return Report.MISHAP
        if _DISMISSAL.search(text):
            return Report.SUCCESS
        if signs and signs[-1].report != Report.TROUBLE:
            report, start, _ = signs[-1]
            has_ended = _NOW.search(text, start) and not _OBJECTS.search(text, start)
            is_untroubled = all(sign.is_cost for sign in troubles) and not _OBJECTS.search(text)
            asks = _WANTS.search(text, start) or _ASKS_HOW.fullmatch(text)
            if (has_ended or is_untroubled) and not asks:
                return report
        if not troubles and _KNOWS.fullmatch(text):
            return Report.KNOWLEDGE
    return Report.TROUBLE if troubles else Report.NOTHING


def may_deny(text: str) -> bool:
    """Say whether a normalized message reports more than a trouble."""
    return _is_long_enough(text) and report_of(text) > Report.TROUBLE


def _is_long_enough(text: str) -> bool:
    return text.count(" ") + 1 >= _FEWEST_WORDS


def _signs(text: str) -> Iterator[_Sign]:
    """Give each sign that things are well or are not. A negation of no trouble is a trouble."""
    start, is_first, unreal, scope, is_open = 0, True, 0, 0, False
    is_unable = False
    for token in _TOKEN.finditer(f"{text}."):
        word, kind = token[0], token.lastgroup
        if kind in ("end", "stop"):
            scope = 0
        if kind in ("trouble", "cost") and scope and not (unreal or is_unable):
            scope, is_open = 2, False
            yield _Sign(Report.NO_TROUBLE, start)
        elif kind in ("trouble", "cost") or (is_open and (kind in ("well", "no") or not scope)):
            yield _Sign(Report.TROUBLE, start, kind == "cost" and not is_open)
            scope, is_open, unreal = 0, False, _CLAUSE if is_open else unreal
        elif kind == "well" and not unreal:
            yield _Sign(Report.SUCCESS, start)
        scope, unreal = max(scope - 1, 0), max(unreal - 1, 0)
        if kind == "no":
            scope, is_open = _SCOPE, True
            is_unable = _INABILITY.match(text, token.start()) is not None
        if kind == "end":
            start, unreal = token.end(), 0
        elif word == "now":
            unreal = 0
        elif (is_first and word in _OPENS_QUESTION) or _UNREAL.fullmatch(word):
            unreal = _CLAUSE
        elif word in _BRIEFLY_UNREAL:
            unreal = max(unreal, _PHRASE)
        is_first = kind == "end"
