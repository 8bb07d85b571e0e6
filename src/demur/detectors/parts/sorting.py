"""Sort the clauses of a message: those that ask, those that refuse, and small talk."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from demur.detectors.parts.fits import Fit, Fits
from demur.detectors.parts.refusals import Polarities
from demur.detectors.parts.requests import Run, runs
from demur.detectors.parts.small_talk import Idle, SmallTalk
from demur.text.clauses import Clause, Joint, Message
from demur.text.courtesies import is_interjection
from demur.text.normalization import WORD
from demur.text.refusals import with_object

_FEWEST_WORDS = 3


@dataclass
class SortedClauses:
    """A message, and its clauses that count. With none, it counts as a whole."""

    message: Message
    asking: list[Clause] = field(default_factory=list)
    refusing: list[Clause] = field(default_factory=list)

    def request_text(self, run: Run) -> str:
        """Give a request's text. In "don't cancel my flight, change it", "it" is the flight."""
        text = self.message.text(run)
        earlier = [c.refuses for c in self.refusing if c.refuses and c.start < run[0].start]
        return with_object(text, earlier[-1]) if earlier else text

    def texts(self, fits: Fits[Any]) -> Iterator[str]:
        """Give what must be scored before the clauses are merged, given the fit of each."""
        if self.asking:
            for run in runs(self.message, self.asking, fits):
                yield from (self.message.text(run), self.request_text(run))
        elif not self.refusing:
            yield self.message.body


def clause_texts(message: Message) -> list[str]:
    """Give what must be scored before the clauses are sorted."""
    said = [clause for clause in message.clauses if not clause.is_courtesy]
    refused = [clause.refuses for clause in said if clause.refuses]
    # A short message with no refusal then needs no second round, unless it has small talk.
    together = [message.text(said)] if len(said) == 2 and not refused else []
    return [message.text([clause]) for clause in said] + refused + together or [message.body]


@dataclass(frozen=True)
class Sorter:
    """Sort clauses by their fits."""

    fits: Fits[Any]
    small_talk: SmallTalk
    polarities: Polarities

    def sort(self, message: Message) -> SortedClauses:
        """Sort the clauses of a message, whose `clause_texts` have been scored."""
        said = [clause for clause in message.clauses if not clause.is_courtesy]
        if message.is_plain:
            return SortedClauses(message, said)
        idle = {c for sentence in _sentences(message) for c in self._idle(message, sentence)}
        said = [clause for clause in said if clause.refuses or clause not in idle]
        fits = [self.fits[message.text([c])] for c in said if not c.refuses]
        refusing = [c for c in said if self._refuses(message, c, fits)]
        asking = [clause for clause in said if clause not in refusing]
        # "No, thanks" and "great, thank you" mean what they mean as a whole.
        if not refusing and all(is_interjection(message.text([clause])) for clause in asking):
            asking = []
        return SortedClauses(message, asking, refusing)

    def _idle(self, message: Message, sentence: list[Clause]) -> list[Clause]:
        """Give a sentence's small talk. Beside a request, only the plainest counts as such."""
        said = [clause for clause in sentence if not clause.is_courtesy]
        if self._is_signature(message, sentence, said):
            return said
        ratings = [self._rate(message.text([clause])) for clause in said]
        is_loose = len(said) < len(sentence) or all(ratings)
        least = Idle.LIKELY if is_loose else Idle.SURELY
        return [clause for clause, rating in zip(said, ratings, strict=True) if rating >= least]

    def _is_signature(self, message: Message, sentence: list[Clause], said: list[Clause]) -> bool:
        """Say whether a sentence only adds a few words to closing thanks, as "Cheers, Sam" does."""
        is_closing = sentence[0].is_courtesy and sentence[-1] == message.clauses[-1]
        if not is_closing or len(said) != 1:
            return False
        text = message.text(said)
        is_short = len(text.split()) <= _FEWEST_WORDS and not self.fits[text].is_request
        return is_short and any(not c.is_courtesy for c in message.clauses[: -len(sentence)])

    def _rate(self, text: str) -> Idle:
        is_short = len(WORD.findall(text)) < _FEWEST_WORDS
        return self.small_talk.rate(self.fits[text], is_short)

    def _refuses(self, message: Message, clause: Clause, others: list[Fit]) -> bool:
        if clause.refuses is None:
            return False
        written, refused = self.fits[message.text([clause])], self.fits[clause.refuses]
        if clause.is_contrast:
            # "Instead of butter, can I use oil" is one request, and not a refusal and another.
            is_other = (other.is_request and other.intent != refused.intent for other in others)
            return (refused.is_request or clause == message.clauses[-1]) and any(is_other)
        if others and not any(fit.is_request for fit in (written, refused, *others)):
            return False
        return not self.polarities.asks(written, refused, message.text([clause]), clause.refuses)


def _sentences(message: Message) -> list[list[Clause]]:
    sentences: list[list[Clause]] = []
    for clause in message.clauses:
        if not sentences or clause.joint >= Joint.SENTENCE:
            sentences.append([])
        sentences[-1].append(clause)
    return sentences
