"""Time HINT3's distinct live messages with this checkout and with an older one, taking turns.

    git worktree add ../release 959fd09
    python benchmarks/against_release.py DATA_DIR ../release/src

Each version trains its own model. Every round is a new process, so that no word is remembered.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from demur import IntentClassifier, read_examples

BOTS, ROUNDS = ("sofmattress", "curekart"), 3


def seconds(work, *arguments):
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def time_model(folder, log):
    texts = [*dict.fromkeys(read_examples(log).texts)]
    one_by_one, at_once = IntentClassifier.load(folder), IntentClassifier.load(folder)
    singles = [seconds(one_by_one.decide, text) for text in texts]
    times = median(singles), sum(singles) / len(texts), seconds(at_once.decide, texts) / len(texts)
    print(json.dumps(times))


def run(source, *arguments):
    environment = os.environ | {"PYTHONPATH": str(source)}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=environment, check=True, capture_output=True).stdout


def main(data, older):
    sources = older, Path(__file__).parents[1] / "src"
    for bot in BOTS:
        examples, log = (Path(data, "hint3", f"{bot}_{split}.csv") for split in ("train", "test"))
        with tempfile.TemporaryDirectory() as work:
            models = [(source, Path(work, str(place))) for place, source in enumerate(sources)]
            for source, model in models:
                run(source, "-m", "demur", "train", examples, "-o", model)
            rounds = [
                [
                    json.loads(run(source, __file__, "--time", model, log))
                    for source, model in models
                ]
                for _ in range(ROUNDS)
            ]
        for index, name in enumerate(("one at a time, median", "one at a time, mean", "batch")):
            before, now = (median(times[side][index] for times in rounds) for side in (0, 1))
            print(
                f"{bot}, {name}: {1000 * before:.2f} ms before, {1000 * now:.2f} ms now, "
                f"{before / now:.2f} times as fast",
                flush=True,
            )


if __name__ == "__main__":
    time_model(*sys.argv[2:]) if sys.argv[1] == "--time" else main(*sys.argv[1:])
