"""Split a message into clauses, each with its place in the written text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import pairwise

import regex

from demur.text.courtesies import is_courtesy, is_interjection, without_courtesies
from demur.text.markup import FILLER, blank_markup
from demur.text.normalization import READ_CHARACTERS, WORD, normalize
from demur.text.refusals import ASIDE, is_contrast, is_retraction, refused_request

MAX_CLAUSES = 16
"""The most clauses of one message that are scored. The rest are joined to their neighbours."""


class Joint(IntEnum):
    """What stands before a clause. The higher, the more it suggests a new request."""

    COMMA = 0
    AND = 1
    SENTENCE = 2
    ALSO = 3


_ALSO = (
    r"(?:also|additionally|plus|as well as|after that|afterwards|by the way|btw|in addition|"
    r"on top of that|besides that|separately|second(?:ly)?(?=,)|next(?=,)|then|"
    r"(?:one (?:more|other|last)|another|a second) (?:thing|question|request)|"
    r"while (?:you(?:'re| are)|i(?:'m| am)) (?:at it|here)|"
    r"außerdem|además|également|另外|还有|然后)"
)
_AND = r"(?:(?:oh,? )?and|und|et|y|&)"
_BUT = r"(?:but|however|aber|mais|pero)"
_ABBREVIATION = r"(?<![\w'&])(?:\p{L}|mr|mrs|ms|dr|st|no(?=\. ?\d)|nr|vs|etc|approx)"
_BOUNDARY = regex.compile(
    # Each way opens with a space or a mark, so that the search skips all letters.
    rf"(?=\W)(?:(?P<stop>(?:\.(?<!{_ABBREVIATION}\.)|[!?…;؟।])[.!?\"')]*+(?=\s|$)|[。！？；\n]"
    r"|[!?]++(?=\p{L}++ ))"
    r"|[,:،](?= |\n)|,(?=\p{L})|[，—]| [-–]++(?= )"
    rf"| (?:(?P<and>{_AND}|[/+])|{_BUT})(?= |,)"
    r"| (?=not (?:the|my|an?) )(?<=\b(?:the|my|an?) \w+ )"
    r"| (?P<also>then|plus|as well as|after that|btw|[2-9]\)|"
    r"also(?<!\b(?:i|you|we|can|is|it|to|i'm|i'd|i've) also))(?= |,))"
    rf"(?:(?P<stop>[.!?\n])|[ ,:;–—-]|(?:(?P<and>{_AND})|{_BUT})(?= |,)|"
    rf"(?P<also>{_ALSO})(?!\p{{Latin}}))*+",
    regex.I,
)
_BLANK = regex.compile(rf"{FILLER}++|(?<=[^\S\n]{FILLER}*)[^\S\n]++|(?<=\n\s*+)\s++")
_MAY_HAVE_BLANK = regex.compile(rf"{FILLER}|\s\s")
_APOSTROPHES = str.maketrans("’‘ʼ`´\t\r\xa0", "'''''   ")
_SAYS_ALSO = regex.compile(r"(?:\S++ ){1,3}also ")
_DETERMINER = r"(?:my|our|the|an?)"
_BARE_THING = regex.compile(rf"{_DETERMINER} \w++(?: (?!is|was|broke|\w+ed\b)\w++)?", regex.I)
_VERB_AND_THING = regex.compile(rf"(.{{1,60}} ){_BARE_THING.pattern}", regex.I)
# Where a refusal runs on into a request, as in "don't cancel it i just want to change it".
_TURN = regex.compile(
    r"(?<=\S \S{1,40} \S{1,40})"
    r"(?<!\b(?:if|that|what|when|how|why|where|because|think|do|to|n't|not)) "
    r"(?=i(?:'d| would| just| only)*+ (?:want|need|like)\b|just \w++ \w|"
    r"(?:(?:so|please) )+\w++ (?:it|them)\b|(?<!\b(?:please|so) )cancel (?:it|them)\b)",
    regex.I,
)
_CONTENT = regex.compile(r"[\p{L}\p{N}]")
_QUOTATION = regex.compile(r"[\"“][^\"“”\n]{1,200}[\"”]")


@dataclass(frozen=True)
class Clause:
    """A span of a message's body."""

    start: int
    end: int
    joint: Joint
    is_courtesy: bool = False
    refuses: str | None = None
    """The request that its wording refuses."""
    is_contrast: bool = False
    """Whether it refuses only by "instead of" or the like."""
    verb: str = ""
    """The words that it shares with the clause before, as in "cancel my flight and my hotel"."""


@dataclass(frozen=True)
class Message:
    """The sender's own words, and their clauses. A plain message has one."""

    body: str
    clauses: Sequence[Clause]
    places: Sequence[int]
    """Where each character of the body stands in the written text."""

    @property
    def is_plain(self) -> bool:
        """Whether there is nothing to take apart."""
        return len(self.clauses) < 2 and not any(clause.refuses for clause in self.clauses)

    def text(self, clauses: Sequence[Clause]) -> str:
        """Give some clauses as one text, with what joined them where they were neighbours."""
        if len(clauses) == len(self.clauses):
            return self.body
        text = clauses[0].verb + self.body[clauses[0].start : clauses[0].end]
        for last, clause in pairwise(clauses):
            is_gap = any(last.start < other.start < clause.start for other in self.clauses)
            text += ". " if is_gap else self.body[last.end : clause.start]
            text += self.body[clause.start : clause.end]
        return text

    def span(self, clauses: Sequence[Clause]) -> tuple[int, int]:
        """Give where some clauses start and end in the written text."""
        return self.places[clauses[0].start], self.places[clauses[-1].end - 1] + 1


def split(written: str) -> Message:
    """Find the body of a message, and its clauses."""
    body, places = own_words(written)
    clauses = [*_clauses(body)]
    if len(clauses) > 1:
        clauses = _share_verbs(body, _join_fragments(body, _retract(body, clauses)))
    while len(clauses) > MAX_CLAUSES:
        clauses = _join_weakest(clauses)
    return Message(body, clauses, places)


def own_words(written: str) -> tuple[str, Sequence[int]]:
    """Give a message without its markup, and the place in `written` of each character."""
    blanked = blank_markup(written)
    if not _MAY_HAVE_BLANK.search(blanked):
        return blanked[:READ_CHARACTERS], range(len(written))
    places: list[int] = []
    start = 0
    for blank in _BLANK.finditer(blanked):
        places += range(start, blank.start())
        start = blank.end()
    places = [*places, *range(start, len(blanked))][:READ_CHARACTERS]
    return "".join([blanked[place] for place in places]), places


def _clauses(body: str) -> Iterator[Clause]:
    body = body.translate(_APOSTROPHES)
    # What stands in quotation marks is mentioned, and not said.
    unquoted = _QUOTATION.sub(_hide, ASIDE.sub(_hide, body) if "," in body else body)
    start, joint = 0, Joint.SENTENCE
    for boundary in (*_BOUNDARY.finditer(unquoted), None):
        text = body[start : boundary.start() if boundary else len(body)]
        if _CONTENT.search(text):
            start += len(text) - len(text.lstrip())
            yield from _classify(text.strip(), start, joint)
            joint = Joint.COMMA
        if boundary:
            start, joint = boundary.end(), max(joint, _joint(boundary))


def _hide(match: regex.Match[str]) -> str:
    return "x" * len(match[0])


def _joint(boundary: regex.Match[str]) -> Joint:
    if boundary["also"] or (boundary["stop"] and boundary["and"]):
        return Joint.ALSO
    return Joint.SENTENCE if boundary["stop"] else Joint.AND if boundary["and"] else Joint.COMMA


def _classify(text: str, start: int, joint: Joint) -> Iterator[Clause]:
    if is_courtesy(text):
        yield Clause(start, start + len(text), joint, is_courtesy=True)
        return
    first, last = without_courtesies(text)
    refuses = refused_request(said := normalize(text[first:last]))
    turn = _TURN.search(text, first) if refuses else None
    if turn and refused_request(normalize(text[first : turn.start()])):
        yield from _classify(text[: turn.start()], start, joint)
        yield from _classify(text[turn.end() :], start + turn.end(), Joint.COMMA)
        return
    if first:
        yield Clause(start, start + len(text[:first].rstrip()), joint, is_courtesy=True)
    if start and (_SAYS_ALSO.match(said) or said.endswith((" too", " as well"))):
        joint = Joint.ALSO
    contrasts = refuses is not None and is_contrast(said)
    yield Clause(start + first, start + last, joint, False, refuses, contrasts)
    if last < len(text):
        yield Clause(start + last + 1, start + len(text), Joint.COMMA, is_courtesy=True)


def _retract(body: str, clauses: list[Clause]) -> list[Clause]:
    """Make a refusal of a request that is taken back, as in "book a room. Wait, never mind"."""
    kept: list[Clause] = []
    for clause in clauses:
        texts = (normalize(body[other.start : clause.end]) for other in (clause, *kept[-1:]))
        said = [
            (index, other)
            for index, other in enumerate(kept if any(map(is_retraction, texts)) else ())
            if not (other.is_courtesy or is_interjection(body[other.start : other.end]))
        ]
        if said:
            index, last = said[-1]
            refuses = last.refuses or normalize(body[last.start : last.end])
            kept[index:] = [Clause(last.start, clause.end, last.joint, refuses=refuses)]
        else:
            kept.append(clause)
    return kept


def _share_verbs(body: str, clauses: list[Clause]) -> list[Clause]:
    shared = clauses[:1]
    for clause in clauses[1:]:
        last = shared[-1]
        is_bare = clause.joint == Joint.AND and _BARE_THING.fullmatch(
            body, clause.start, clause.end
        )
        before = last.verb + body[last.start : last.end]
        verb = _VERB_AND_THING.fullmatch(before) if is_bare and not last.refuses else None
        shared.append(replace(clause, verb=verb[1]) if verb else clause)
    return shared


def _join_fragments(body: str, clauses: list[Clause]) -> list[Clause]:
    """Join a lone word to its neighbour, as in "yes, book it" and "add salt and pepper"."""
    joined = clauses[:1]
    for clause in clauses[1:]:
        last = joined[-1]
        before, text = body[last.start : last.end], body[clause.start : clause.end]
        is_fragment = is_interjection(before) or (
            clause.joint < Joint.SENTENCE and min(map(len, map(WORD.findall, (before, text)))) < 2
        )
        is_and = body[last.end : clause.start].strip().lower() == "and"
        if last.refuses and not clause.is_courtesy and is_and and len(WORD.findall(text)) < 3:
            # The refusal goes on, in "I don't want to choose between red and blue".
            joined[-1] = replace(last, end=clause.end)
        elif is_fragment and not any(c.is_courtesy or c.refuses for c in (last, clause)):
            joined[-1] = replace(last, end=clause.end)
        else:
            joined.append(clause)
    return joined


def _join_weakest(clauses: list[Clause]) -> list[Clause]:
    """Join the two neighbours that lose least by it. A refusal is the last to go."""

    def loss(index: int) -> tuple[int, bool, int]:
        first, second = clauses[index : index + 2]
        refusals = (first.refuses is None) != (second.refuses is None)
        is_last = index + 2 == len(clauses)
        return refusals, second.joint >= Joint.SENTENCE or is_last, second.end - first.start

    index = min(range(len(clauses) - 1), key=loss)
    first, second = clauses[index : index + 2]
    refuses = ". ".join(filter(None, (first.refuses, second.refuses))) or None
    both = Clause(
        first.start, second.end, first.joint, first.is_courtesy and second.is_courtesy, refuses
    )
    return [*clauses[:index], both, *clauses[index + 2 :]]
