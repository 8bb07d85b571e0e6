"""Prometheus metrics, summed over all workers."""

from collections.abc import Iterable
from typing import get_args

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

from demur.data.writing import encodable
from demur.policy import Action, Decision

_SECONDS = (0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10)
_SHARES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1)

REQUESTS = Counter("demur_requests", "Requests.", ["route", "status"])
LATENCY = Histogram("demur_request_seconds", "Latency of successes.", ["route"], buckets=_SECONDS)
MESSAGES = Counter("demur_messages", "Classified messages.", ["action"])
UNKNOWN = Counter("demur_unknown_messages", "Messages whose outcome is unknown.")
INTENTS = Counter("demur_intent_messages", "Messages whose outcome is an intent.", ["intent"])
CONFIDENCE = Histogram("demur_confidence", "The confidence of each outcome.", buckets=_SHARES)
RELOADS = Counter("demur_reloads", "Changed models that a worker tried to load.", ["result"])
ENTITY_FAILURES = Counter("demur_entity_failures", "Replies that went out without entities.")

_BY_ACTION = {action: MESSAGES.labels(action) for action in get_args(Action)}


def count_decisions(decisions: Iterable[Decision]) -> None:
    """Record what the model made of some messages."""
    for decision in decisions:
        _BY_ACTION[decision.action].inc()
        CONFIDENCE.observe(decision.confidence)
        if decision.intent is None:
            UNKNOWN.inc()
        else:
            INTENTS.labels(encodable(str(decision.intent))).inc()


def exposition() -> bytes:
    """Give the page that Prometheus reads."""
    registry = CollectorRegistry()
    MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    return generate_latest(registry)
