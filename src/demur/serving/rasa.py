"""Decisions and button payloads → the reply that Rasa 3 expects from an NLU server."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from demur.data.json_values import parse_record
from demur.errors import DataError
from demur.policy import Decision, Label

FALLBACK_INTENT = "nlu_fallback"
_PAYLOAD = re.compile(r"/([^{@]+)(?:@([0-9.]+))?(\{.*)?", re.DOTALL)

Ranking = list[tuple[str, float]]


def payload_reply(text: str, intents: Sequence[Label]) -> dict[str, Any] | None:
    """Pass `/intent`, `/intent@0.8` or `/intent{"entity": "value"}` through. None is no payload.

    Any name passes, since a bot has intents that only buttons reach, such as `restart`.
    """
    match = _PAYLOAD.fullmatch(text.strip())
    if match is None or not (name := match[1].strip()):
        return None
    if (name.split() != [match[1].rstrip()] or name.startswith("/")) and name not in intents:
        return None
    try:
        confidence = min(float(match[2] or 1), 1.0)
    except ValueError:
        confidence = 1.0
    reply = _reply(text, [(name, confidence)], intents)
    return reply | {"entities": _payload_entities(text)}


def decision_reply(
    decision: Decision, intents: Sequence[Label], unknown_intent: str | None
) -> dict[str, Any]:
    """Put the fallback intent before the candidates, unless the decision is to answer."""
    candidates = [(str(entry.intent), entry.probability) for entry in decision.ranking]
    if decision.action == "answer":
        return _reply(decision.text, candidates, intents)
    if unknown_intent and decision.action == "fallback" and decision.intent is None:
        first = unknown_intent, decision.confidence
    else:
        # As in Rasa, it ranks no lower than the candidates.
        first = FALLBACK_INTENT, max(decision.unknown_probability, *_by_base(candidates).values())
    return _reply(decision.text, [first, *candidates], intents)


def _base(name: str) -> str:
    return name.partition("/")[0] or name


def _by_base(ranking: Ranking) -> dict[str, float]:
    totals: dict[str, float] = defaultdict(float)
    for name, probability in ranking:
        totals[_base(name)] = min(totals[_base(name)] + probability, 1.0)
    return totals


def _reply(text: str, ranking: Ranking, intents: Sequence[Label]) -> dict[str, Any]:
    """Merge `faq/x` and `faq/y` into `faq`, and name the full keys as a response selector does."""
    totals = _by_base(ranking)
    first, *rest = ({"name": name, "confidence": total} for name, total in totals.items())
    names = [*map(str, intents), ranking[0][0]]
    selector: dict[str, Any] = {
        "all_retrieval_intents": sorted({_base(name) for name in names if _base(name) != name})
    }
    for name, probability in ranking:
        if (base := _base(name)) != name:
            share = min(probability / totals[base], 1.0) if probability else 0.0
            entry = {"intent_response_key": name, "confidence": share}
            response = entry | {"utter_action": f"utter_{name}", "responses": None}
            selector.setdefault(base, {"response": response, "ranking": []})["ranking"].append(
                entry
            )
    return {
        "text": text,
        "intent": first,
        "entities": [],
        "intent_ranking": [first, *sorted(rest, key=lambda entry: -totals[str(entry["name"])])],
        "response_selector": selector,
    }


def _payload_entities(text: str) -> list[dict[str, Any]]:
    """A list is several values of one entity. Like Rasa, go on without any that do not parse."""
    start, end = text.find("{"), text.rfind("}") + 1
    try:
        values = parse_record(text[start:end], "payload") if 0 <= start < end else {}
    except DataError:
        return []
    return [
        {"entity": entity, "value": value, "start": start, "end": end}
        for entity, listed in values.items()
        for value in (listed if isinstance(listed, list) else [listed])
    ]
