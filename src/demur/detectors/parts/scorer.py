"""Score messages by their parts: what each asks for, what it refuses, and what is small talk."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from math import prod
from typing import Any

import numpy as np
import safetensors.numpy

from demur._utils.arrays import Bools, Floats, Ints, arrays_of, nest, unnest
from demur.detectors.corpus import Corpus
from demur.detectors.parts.fits import Batch, Fit, Fits
from demur.detectors.parts.merged import MessageParts, Span
from demur.detectors.parts.refusals import Polarities
from demur.detectors.parts.replies import Replies
from demur.detectors.parts.requests import Found, find_requests
from demur.detectors.parts.small_talk import SmallTalk
from demur.detectors.parts.sorting import SortedClauses, Sorter, clause_texts
from demur.detectors.protocol import Detector, Scores
from demur.encoders.protocol import Embedder
from demur.text.clauses import Clause, Message, split
from demur.text.normalization import prepare
from demur.text.refusals import is_statement
from demur.text.troubles import Report, may_deny, report_of

# This bounds the memory of a batch, however many clauses its messages have.
_CLAUSES_AT_ONCE = 2048


@dataclass(frozen=True)
class PartScorer:
    """What a model knows of its intents in order to take messages apart."""

    small_talk: SmallTalk
    polarities: Polarities
    replies: Replies
    combinations: Ints
    """(some, 2): an intent such as `a+b`, and one of the intents that it combines."""

    @classmethod
    def fit(
        cls, corpus: Corpus, names: Sequence[str], detector: Detector, encoder: Embedder
    ) -> "PartScorer":
        """Take the training rows, the intents' names, and what was fitted on them."""
        texts, outcomes = [corpus.texts[row] for row in corpus.kept], corpus.outcomes[corpus.kept]

        def score(phrases: Sequence[str]) -> Scores:
            return detector.score(phrases, encoder.encode(phrases))

        places = {name: place for place, name in enumerate(names)}
        combinations = [
            (place, places.get(member.strip(), -1))
            for name, place in places.items()
            if "+" in name.strip("+")
            for member in name.split("+")
        ]
        vectors = detector.example_vectors
        return cls(
            SmallTalk.fit(lambda some: score(some).vectors, names, texts, vectors, outcomes),
            Polarities.fit(texts, outcomes, len(names), lambda some: score(some).resemblance),
            Replies.fit(texts, outcomes, len(names)),
            np.array(combinations, dtype=np.int32).reshape(-1, 2),
        )

    def score(
        self,
        written: Sequence[str],
        is_taught: Bools,
        score: Callable[[Sequence[str]], Batch],
        predict: Callable[[Batch], Floats],
    ) -> tuple[Batch, list[MessageParts]]:
        """Give each message's scores and parts, given how to score and predict whole texts.

        A message that `is_taught`, being an example, stays whole.
        """
        messages = [
            Message(text, [], ()) if whole else split(text)
            for text, whole in zip(written, is_taught, strict=True)
        ]
        if all(m.is_plain and not may_deny(prepare(m.body)) for m in messages):
            return score([m.body for m in messages]), [MessageParts(m.body) for m in messages]
        batches, merged = [], []
        sizes = np.cumsum([len(message.clauses) for message in messages]) // _CLAUSES_AT_ONCE
        for rows in np.split(np.arange(len(messages)), np.flatnonzero(np.diff(sizes)) + 1):
            some, fits = [messages[row] for row in rows], Fits(score, predict)
            # The clauses take one pass, and the runs of those that ask take a second.
            fits.add(text for message in some for text in clause_texts(message))
            sorts = [*map(Sorter(fits, self.small_talk, self.polarities).sort, some)]
            fits.add(text for clauses in sorts for text in clauses.texts(fits))
            own = [self._merge(clauses, fits) for clauses in sorts]
            scores = fits.scores([parts.text for parts in own])
            batches.append(replace(scores, novelty=scores.novelty + [p.doubt for p in own]))
            merged += own
        return type(batches[0]).join(batches) if batches[1:] else batches[0], merged

    def adjust(
        self, parts: Collection[MessageParts], probabilities: Floats, allowed: Bools | None
    ) -> None:
        """Apply what messages refuse, and the replies that are expected, to their probabilities."""
        for shares, own in zip(probabilities, parts, strict=True):
            own.adjust(shares)
        self.replies.adjust(parts, probabilities, allowed)

    def is_request(self, intent: int) -> bool:
        """Say whether an intent asks for something, which a courtesy, a yes or a no does not."""
        return not (self.small_talk.is_courtesy[intent] or self.replies.polarities[intent])

    def _merge(self, clauses: SortedClauses, fits: Fits[Any]) -> MessageParts:
        message = clauses.message
        if not clauses.asking and not clauses.refusing:
            return MessageParts(message.body)
        found = find_requests(message, clauses.asking, fits) if clauses.asking else []
        refusals = [_refusal(message, clause, fits) for clause in clauses.refusing]
        if refusals:
            found = [
                one for one in found if _stands(clauses.request_text(one.clauses), refusals, fits)
            ]
        if not found:
            return self._refuse(refusals, clauses, fits)

        implied = None
        if len(found) > 1:
            whole = fits[message.text(clauses.asking)]
            implied = self._combine([fits[clauses.request_text(one.clauses)] for one in found])
            if implied or (whole.is_request and whole.intent in self.combinations[:, 0]):
                found = [Found(clauses.asking)]
        requests = [
            Span("request", clauses.request_text(one.clauses), *message.span(one.clauses))
            for one in found
        ]
        text = requests[0].text
        if len(found) == 1 and self._is_denied(message.text(clauses.asking), text, fits):
            denial = replace(requests[0], role="refusal", intent=fits[text].intent)
            return MessageParts(text, sorted([denial, *refusals], key=lambda span: span.start))
        if not implied and len(found[0].clauses) == len(message.clauses):
            return MessageParts(text)
        refused = {span.intent for span in refusals} - {fits[text].intent}
        return MessageParts(
            text,
            sorted(requests + refusals, key=lambda span: span.start),
            found[0].doubt,
            sorted(intent for intent in refused if intent is not None),
            implied,
            fits.scores([request.text for request in requests[1:]]) if requests[1:] else None,
        )

    def _is_denied(self, said: str, request: str, fits: Fits[Any]) -> bool:
        """Say whether a message only reports that all is well with what it is about."""
        fit = fits[request]
        asks = fit.is_request and not self.small_talk.is_courtesy[fit.intent]
        return asks and self.polarities.is_denied(fit.intent, prepare(said))

    def _refuse(
        self, refusals: list[Span], clauses: SortedClauses, fits: Fits[Any]
    ) -> MessageParts:
        """A refusal may be what another intent's examples say, as `keep_order` of cancelling."""
        for span, clause in zip(refusals, clauses.refusing, strict=True):
            refused = fits[clause.refuses or ""]
            if refused.is_request and (opposite := self.polarities.opposites[refused.intent]) >= 0:
                spans = [replace(s, role="request") if s is span else s for s in refusals]
                implied = int(opposite), refused.probability
                return MessageParts(span.text, spans, refused=[refused.intent], implied=implied)
        return MessageParts(refusals[0].text, refusals)

    def _combine(self, requests: list[Fit]) -> tuple[int, float] | None:
        """Give the intent `a+b` that was taught for just these requests, and its probability."""
        combined, members = self.combinations.T
        for intent in np.unique(combined).tolist():
            if set(members[combined == intent].tolist()) == {fit.intent for fit in requests}:
                return intent, prod(fit.probability for fit in requests)
        return None

    def to_bytes(self) -> bytes:
        """Give all that `from_bytes` needs."""
        arrays = nest("small_talk", arrays_of(self.small_talk))
        arrays |= nest("polarities", arrays_of(self.polarities))
        arrays |= nest("replies", arrays_of(self.replies))
        arrays["combinations"] = self.combinations
        return safetensors.numpy.save({k: np.asarray(v, order="C") for k, v in arrays.items()})

    @classmethod
    def from_bytes(cls, content: bytes) -> "PartScorer":
        """Restore a saved scorer."""
        arrays = safetensors.numpy.load(content)
        return cls(
            SmallTalk(**unnest("small_talk", arrays)),
            Polarities(**unnest("polarities", arrays)),
            Replies(**unnest("replies", arrays)),
            arrays["combinations"],
        )


def _refusal(message: Message, clause: Clause, fits: Fits[Any]) -> Span:
    text = message.text([clause])
    named = [fits[t].intent for t in (clause.refuses, text) if t and fits[t].is_request]
    return Span("refusal", text, *message.span([clause]), named[0] if named else None)


def _stands(request: str, refusals: list[Span], fits: Fits[Any]) -> bool:
    """In "I have a new card, but don't link it", the card only leads up to the refusal."""
    fit = fits[request]
    is_refused = any(fit.intent in (span.intent, fits[span.text].intent) for span in refusals)
    leads_up = is_statement(text := prepare(request)) and report_of(text) != Report.TROUBLE
    return fit.outcome == fit.intent and not (is_refused and leads_up)
