"""Recognize courtesies and filler in wordings that no pattern lists, by their vectors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import regex

from demur._utils.arrays import Bools, Floats, Ints
from demur.detectors.parts.fits import Fit
from demur.text.courtesies import is_courtesy

_COURTESIES = (
    *("hi", "hello there", "hey", "good morning", "good evening", "greetings to you"),
    *("how are you", "how is your day going", "what's up", "nice to meet you", "hello team"),
    *("thanks", "thank you very much", "thanks for your help", "i appreciate it", "cheers"),
    *("you have been very helpful", "i am grateful", "that helped", "thanks in advance"),
    *("bye", "goodbye", "see you later", "have a nice day", "talk to you soon", "good night"),
    "it was nice talking to you",
)
_FILLER = (
    *("dear customer service", "dear sir or madam", "i hope you are well", "happy holidays"),
    *("i hope this email finds you well", "i hope you had a good weekend", "happy friday"),
    *("sorry to bother you", "apologies for the late message", "sorry for my bad english"),
    *("i have a question", "quick question", "just one thing", "i was wondering something"),
    *("can you help me", "please help", "i need some help", "i hope you can help me"),
    *("any help would be appreciated", "i am writing to ask about something", "it's me again"),
    *("i am contacting you about the following", "please advise", "this is urgent"),
    *("as soon as possible", "when you have a moment", "no rush", "if possible", "let me know"),
    *("if you don't mind", "i look forward to hearing from you", "please get back to me"),
    *("waiting for your reply", "let me know if you need more information", "that is all"),
    *("thank you for your time", "thanks for looking into this", "keep up the good work"),
    *("kind regards", "best wishes", "yours sincerely", "stay safe", "enjoy your evening"),
    *("sent from my phone", "john smith", "sales manager", "acme ltd", "tel 555 0100"),
    *("this email is confidential", "if you are not the intended recipient, delete this email"),
    *("please consider the environment before printing", "i am a long-time customer"),
    *("i love your service", "i am very disappointed", "this is ridiculous", "i am fed up"),
)
_COURTESY_NAME = regex.compile(
    r"(?:.*[./ _-])?(?:greet(?:ings?)?|hello|welcome|thanks?|thank[ _-]?you|(?:good)?bye)"
    r"(?:[ _-]?intent)?",
    regex.I,
)
# The cosines from which a clause may be small talk, and from which it is even if it is taught.
_ALIKE, _SAME = 0.3, 0.8
_MARGIN, _OFF_TOPIC, _COURTEOUS = 0.05, 0.45, 0.6
_UNLIKELY, _VAGUE, _LEEWAY = 0.2, 0.5, 0.08


class Idle(IntEnum):
    """How surely a clause asks for nothing."""

    NO = 0
    LIKELY = 1
    SURELY = 2


@dataclass(frozen=True)
class SmallTalk:
    """Phrases that ask for nothing, and the bot's intents that are courtesies themselves."""

    vectors: Floats
    is_courtesy: Bools
    """One for each of the K + 1 outcomes."""

    @classmethod
    def fit(
        cls,
        embed: Callable[[Sequence[str]], Floats],
        names: Sequence[str],
        texts: Sequence[str],
        vectors: Floats,
        outcomes: Ints,
    ) -> "SmallTalk":
        """Take the intents' names, and the examples with their vectors and outcomes."""
        phrases = embed([*_COURTESIES, *_FILLER])
        courteous = (vectors @ phrases[: len(_COURTESIES)].T).max(axis=1) > _COURTEOUS
        courteous |= np.array([is_courtesy(text) for text in texts])
        votes = np.bincount(outcomes, courteous - 0.5, len(names) + 1)[:-1]
        named = np.array([_COURTESY_NAME.fullmatch(name) is not None for name in names])
        return cls(phrases, np.append((votes > 0) | named, False))

    def rate(self, fit: Fit, is_short: bool) -> Idle:
        """Say how surely a clause is small talk."""
        likeness = (self.vectors @ fit.vector).max()
        if likeness > _SAME or (fit.is_request and self.is_courtesy[fit.intent]):
            return Idle.SURELY
        nearness = fit.nearness
        # In a bot of many subjects, any remark is somewhat like an example.
        is_vague = fit.probability < _UNLIKELY and nearness < _VAGUE
        margin = -_LEEWAY if is_vague else _MARGIN
        is_polite = self.is_courtesy[fit.intent if nearness > _VAGUE else fit.outcome]
        is_alike = likeness > max(_ALIKE, nearness + margin) or is_polite
        # Such as a name, in "Hi Sam!" or on a line of its own.
        is_stray = is_short and not fit.is_request and nearness < _OFF_TOPIC
        return Idle.LIKELY if is_alike or is_stray else Idle.NO
