"""Run a contender's task as a process of its own, and account for it."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

PEERS_PYTHON = Path(__file__).parents[2] / ".venv-peers" / "bin" / "python"


class Outcome(NamedTuple):
    reply: Any
    seconds: float
    megabytes: float


def call(name, task, folder, **arguments):
    python = sys.executable if name.startswith("demur") else PEERS_PYTHON
    with tempfile.TemporaryDirectory() as work, Path(work, "log").open("w+") as log:
        request, reply = Path(work, "request.json"), Path(work, "reply.json")
        request.write_text(json.dumps(arguments))
        command = [python, Path(__file__).with_name("task.py"), name, task, folder, request, reply]
        started = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=log, stderr=log).pid, 0)
        seconds = time.perf_counter() - started
        if status:
            sys.exit(f"{name} failed to {task}:\n{Path(log.name).read_text()[-3000:]}")
        megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        return Outcome(json.loads(reply.read_text()), seconds, megabytes)
