"""Find the requests among the clauses of a message: one, some of it, or several."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from math import expm1
from typing import Any

import regex

from demur.detectors.parts.fits import Fit, Fits
from demur.text.clauses import Clause, Joint, Message
from demur.text.normalization import prepare
from demur.text.refusals import is_statement

Run = Sequence[Clause]
"""Clauses that follow each other, but for any small talk and refusals between them."""

# Up to this many clauses, they are also tried in two runs.
_MOST_CUT = 6
# The probabilities from which a clause may be part of a request, and from which a run is one.
_POSSIBLE, _SURE = 0.05, 0.6
# One request gains from all its clauses, and two blur each other. For a cut to stand, the whole
# must be this many nats more novel than its sides are on average.
_BLUR = {Joint.COMMA: 0.75, Joint.AND: 0.0, Joint.SENTENCE: 0.0, Joint.ALSO: -2.0}
# Each sign that the sides belong together adds this, and so does their cosine, by its weight.
_BLUR_OF_SIGN, _BLUR_OF_KIN = 1.0, 4.0
# Less is asked where the cut leaves the message's intent as it is.
_LEEWAY = 1.0
# Some clause of an unknown message may fit by chance. These nats of novelty make up for that.
_DOUBT_OF_DEMAND, _DOUBT_OF_CLAUSE, _DOUBT_OF_KIN = 1.0, 2.0, 20.0
# A story has this many clauses, and its one demand must be this much surer than all of it.
_STORY, _CERTAIN, _UNCLEAR = 4, 0.95, 0.8
# The cosine up to which two texts are about different things, and from which they are about one.
_UNRELATED, _ON_SUBJECT = 0.3, 0.45
_REFERS_BACK = regex.compile(
    r"(?:so|because)\b|(?:\S+ ){0,3}(?:it|its|this|that|they|them)\b", regex.I
)


@dataclass(frozen=True)
class Found:
    """A request, and the novelty to add to it for what it leaves out."""

    clauses: Run
    doubt: float = 0.0


def runs(message: Message, clauses: Run, fits: Fits[Any]) -> list[Run]:
    """Give the runs that `find_requests` needs, given the fit of each single clause."""
    return [clauses, *_Search(message, clauses, fits).shorter_runs()]


def find_requests(message: Message, clauses: Run, fits: Fits[Any]) -> list[Found]:
    """Give the requests in their order. There is always one, though it may be unknown."""
    if len(clauses) == 1:
        return [Found(clauses)]
    search = _Search(message, clauses, fits)
    if demand := search.demand():
        return [Found(demand, _DOUBT_OF_DEMAND)]
    for reading in search.divisions():
        if search.are_separate(reading):
            return [Found(run) for run in reading]
    return [search.best_run()]


def _probability(fit: Fit) -> float:
    return fit.probability


class _Search:
    def __init__(self, message: Message, clauses: Run, fits: Fits[Any]) -> None:
        self._message, self._clauses, self._fits = message, clauses, fits
        self._singles = [clauses[index : index + 1] for index in range(len(clauses))]

    def _fit(self, run: Run) -> Fit:
        return self._fits[self._message.text(run)]

    @cached_property
    def _whole(self) -> Fit:
        return self._fit(self._clauses)

    def _halves(self) -> Iterator[list[Run]]:
        """Each way to cut the clauses in two costs as much as the whole, so few are scored."""
        for cut in range(1, len(self._clauses) if len(self._clauses) <= _MOST_CUT else 0):
            yield [self._clauses[:cut], self._clauses[cut:]]

    def _clause_fits(self, run: Run) -> list[Fit]:
        return [self._fit([clause]) for clause in run]

    def cuts(self) -> Iterator[list[Run]]:
        """Give the cuts whose sides may ask for different things, by their single clauses."""
        for sides in self._halves():
            left, right = (max(self._clause_fits(side), key=_probability) for side in sides)
            if left.intent != right.intent and min(left.probability, right.probability) > _POSSIBLE:
                yield sides

    def shorter_runs(self) -> Iterator[Run]:
        """Give each clause, the sides of `cuts`, and a side that alone is on the bot's subject."""
        yield from chain(self._singles, *self.cuts())
        for sides in self._halves():
            near = [s for s in sides if any(f.nearness > _ON_SUBJECT for f in self._clause_fits(s))]
            yield from near if len(near) == 1 else ()

    def demand(self) -> Run | None:
        """Give the one clear request in a long story, whose statements would only blur it."""
        if len(self._clauses) < _STORY or self._whole.probability > _UNCLEAR:
            return None
        asking = [
            run
            for run in self._singles
            if self._fit(run).is_request and not is_statement(prepare(self._message.text(run)))
        ]
        is_clear = len(asking) == 1 and self._fit(asking[0]).probability > _CERTAIN
        return asking[0] if is_clear else None

    def divisions(self) -> list[list[Run]]:
        """Give the ways to see several requests, the most promising first."""
        cuts = sorted(self.cuts(), key=lambda sides: sum(self._fit(side).novelty for side in sides))
        rising = sorted(self._singles, key=lambda run: self._fit(run).probability)
        best = {self._fit(run).intent: run for run in rising if self._fit(run).probability > _SURE}
        singles = [run for run in self._singles if run in best.values()]
        return [singles, *cuts] if len(singles) > 2 else [*cuts, singles]

    def are_separate(self, division: list[Run]) -> bool:
        """Say whether each of some runs is a request of its own."""
        parts = [*map(self._fit, division)]
        if len({part.intent for part in parts if part.probability > _SURE}) < max(len(parts), 2):
            return False
        blur = self._whole.novelty - sum(part.novelty for part in parts) / len(parts)
        blur += _LEEWAY * (parts[0].intent == self._whole.outcome)
        blur -= _BLUR_OF_SIGN * (sum(map(len, division)) < len(self._clauses))
        return all(blur > self._least_blur(*pair) for pair in pairwise(division))

    def _least_blur(self, first: Run, second: Run) -> float:
        """A statement often sets the scene for what follows, and an "it" points back."""
        signs = is_statement(prepare(self._message.text(first)))
        refers = _REFERS_BACK.match(self._message.text(second)) is not None
        kinship = max(float(self._fit(first).vector @ self._fit(second).vector) - _UNRELATED, 0)
        return _BLUR[second[0].joint] + _BLUR_OF_SIGN * (signs + refers) + _BLUR_OF_KIN * kinship

    def best_run(self) -> Found:
        """Give all the clauses, unless some fit far better without the rest."""
        clauses, whole = self._clauses, self._whole
        nearness = [self._fit(one).nearness for one in self._singles]
        found, probability = Found(clauses), max(whole.probability, 0.5)
        for run in self.shorter_runs():
            part = self._fit(run)
            if whole.is_request and part.intent != whole.intent:
                continue
            # What is left out may change the meaning, the more so if it is the bot's subject,
            # or stands in the same sentence.
            first = clauses.index(run[0])
            end = first + len(run)
            kinship = max(nearness[:first] + nearness[end:])
            edges = [clauses[edge] for edge in (first, end) if 0 < edge < len(clauses)]
            doubt = _DOUBT_OF_KIN * max(kinship - _UNRELATED, 0)
            doubt += _DOUBT_OF_CLAUSE * any(edge.joint < Joint.SENTENCE for edge in edges)
            doubted = part.probability / (1 + part.probabilities[-1] * expm1(doubt))
            if doubted > probability:
                found, probability = Found(run, doubt), doubted
        return found
