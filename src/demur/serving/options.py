"""How a server is set up, and its limits. It imports nothing heavy, for `--help`."""

import json
import os
from dataclasses import asdict, dataclass, field
from typing import Any

from demur._utils.addresses import is_web_address
from demur.errors import DemurError

API_KEY_VARIABLE = "DEMUR_API_KEY"
METRICS_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"
MAX_BODY_BYTES = 2_000_000
MAX_TEXT_CHARACTERS = 10_000
MAX_TEXTS = 1000
MAX_WAITING_TEXTS = 4 * MAX_TEXTS
DEFAULT_MAX_QUEUE = 128
DEFAULT_ENTITIES_TIMEOUT = 1.0
DEFAULT_CACHE_MEGABYTES = 32
_OPTIONS_VARIABLE = "DEMUR_SERVER_OPTIONS"


@dataclass(frozen=True)
class ServerOptions:
    """All that a worker needs to know, but the API key."""

    model: str
    max_errors: list[str] = field(default_factory=list)
    max_queue: int = DEFAULT_MAX_QUEUE
    log_messages: bool = False
    unknown_intent: str | None = None
    entities_from: str | None = None
    entities_timeout: float = DEFAULT_ENTITIES_TIMEOUT
    inbox: str | None = None
    llm: dict[str, Any] | None = None
    """The arguments of `HandOff`."""
    timezone: str | None = None
    cache_megabytes: int = DEFAULT_CACHE_MEGABYTES

    def __post_init__(self) -> None:
        if not 0 < self.entities_timeout <= 60:
            raise DemurError("--entities-timeout is in seconds, above 0 and up to 60.")
        if self.entities_from is not None and not is_web_address(self.entities_from):
            raise DemurError("--entities-from takes an address such as http://localhost:5005.")

    def export(self) -> None:
        """Hand the options to the worker processes that start from now on."""
        os.environ[_OPTIONS_VARIABLE] = json.dumps(asdict(self))

    @classmethod
    def inherited(cls) -> "ServerOptions":
        """Give the options that were exported."""
        return cls(**json.loads(os.environ[_OPTIONS_VARIABLE]))


def api_key() -> str | None:
    """Give the key that guards the server, if there is one."""
    key = os.environ.get(API_KEY_VARIABLE)
    if key is not None and not key.strip():
        # More likely a secret that failed to arrive than a wish for an open server.
        raise DemurError(f"{API_KEY_VARIABLE} is empty. Give it a key, or unset it.")
    return key and key.strip()
