"""The server's own lines on standard error."""

import sys
from datetime import datetime, timezone

from demur.data.writing import json_line


def log(event: str, **details: object) -> None:
    """Write a line of JSON, in one piece, so that neither workers nor users' text can break it."""
    time = datetime.now(timezone.utc).isoformat(timespec="milliseconds")
    sys.stderr.write(json_line({"time": time, "event": event, **details}) + "\n")
    sys.stderr.flush()
