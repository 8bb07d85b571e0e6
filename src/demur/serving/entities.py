"""Ask the bot's own Rasa NLU server for a message's entities."""

import asyncio
import time
from typing import Any

import httpx

from demur.data.json_values import parse_record
from demur.serving import metrics
from demur.serving.guard import RASA_ROUTE
from demur.serving.log import log
from demur.serving.options import MAX_BODY_BYTES

RELAYED = "x-demur-relayed"
"""Marks these requests, so that a server that is pointed at itself does not loop."""
_SECONDS_BETWEEN_COMPLAINTS = 60


class EntitySource:
    """Whatever goes wrong with it, the answer is no entities, and comes in time."""

    def __init__(self, address: str, timeout: float) -> None:
        url = httpx.URL(address)
        self._url = url.copy_with(path=url.path.rstrip("/").removesuffix(RASA_ROUTE) + RASA_ROUTE)
        self._timeout, self._complained_at = timeout, -float("inf")
        headers = {RELAYED: "1", "accept-encoding": "identity"}
        # With a transport of its own, the client sends no message to the environment's proxy.
        transport = httpx.AsyncHTTPTransport()
        self.client = httpx.AsyncClient(headers=headers, timeout=None, transport=transport)

    async def entities(self, text: str, message_id: str | None) -> list[dict[str, Any]]:
        """Give the entities that the other server finds."""
        try:
            return await asyncio.wait_for(self._ask(text, message_id), self._timeout)
        except (asyncio.TimeoutError, httpx.HTTPError, ValueError) as error:
            metrics.ENTITY_FAILURES.inc()
            if time.monotonic() - self._complained_at > _SECONDS_BETWEEN_COMPLAINTS:
                self._complained_at = time.monotonic()
                # The library's own wording has the address, where a token may stand.
                cause = str(error) if isinstance(error, ValueError) else type(error).__name__
                log("replied without entities", cause=cause)
            return []

    async def _ask(self, text: str, message_id: str | None) -> list[dict[str, Any]]:
        body, question = bytearray(), {"text": text, "message_id": message_id}
        async with self.client.stream("POST", self._url, json=question) as response:
            if response.status_code != 200:
                raise ValueError(f"status {response.status_code}")
            async for chunk in response.aiter_raw():
                body += chunk
                if len(body) > MAX_BODY_BYTES:
                    raise ValueError("the reply is too large")
        answer = parse_record(body.decode(errors="replace"), "the reply")
        found = answer.get("entities") if isinstance(answer, dict) else None
        if not isinstance(found, list):
            raise ValueError("the reply has no list of entities")
        return [entity for entity in found if isinstance(entity, dict) and "entity" in entity]
