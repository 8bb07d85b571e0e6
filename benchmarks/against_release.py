"""Time HINT3's distinct live messages with this checkout and with an older one, taking turns.

    git worktree add ../release 959fd09
    python benchmarks/against_release.py DATA_DIR ../release/src

Each version trains its own model, and runs in its own process. The turns are short, so that a
change in the machine's speed meets both alike. Every timing has a newly loaded model, which
remembers no word.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean, median

from timing import PAUSE, seconds

from demur import IntentClassifier, read_examples

BOTS, ROUNDS, TURN = ("sofmattress", "curekart"), 5, 40


def serve(folder):
    """Time each call of `decide` that a line asks for. An empty line of calls loads the model."""
    for line in sys.stdin:
        if not (calls := json.loads(line)):
            model = IntentClassifier.load(folder)
        print(json.dumps([seconds(model.decide, call) for call in calls]), flush=True)


class Version:
    def __init__(self, source, examples, folder):
        environment = os.environ | {"PYTHONPATH": str(source)}
        training = [sys.executable, "-m", "demur", "train", examples, "-o", folder]
        subprocess.run(training, env=environment, check=True, capture_output=True)
        self.process = subprocess.Popen(
            [sys.executable, __file__, "--serve", folder],
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def time(self, calls):
        print(json.dumps(calls), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())


def take_turns(versions, turns):
    """Give each version's seconds for all the calls of some turns."""
    times = {version: version.time([]) for version in versions}
    for calls in turns:
        for version in versions:
            time.sleep(PAUSE)
            times[version] += version.time(calls)
    return times.values()


def compare(versions, texts):
    """Give the seconds for a message before and now, of each figure in each round."""
    turns = [texts[start : start + TURN] for start in range(0, len(texts), TURN)]
    for _ in range(ROUNDS):
        singles, batches = take_turns(versions, turns), take_turns(versions, [[texts]])
        yield {
            "one at a time, median": [*map(median, singles)],
            "one at a time, mean": [*map(mean, singles)],
            "batch": [own[0] / len(texts) for own in batches],
        }


def main(data, older):
    sources = {"before": older, "now": Path(__file__).parents[1] / "src"}
    for bot in BOTS:
        examples, log = (Path(data, "hint3", f"{bot}_{split}.csv") for split in ("train", "test"))
        with tempfile.TemporaryDirectory() as work:
            versions = [Version(path, examples, Path(work, name)) for name, path in sources.items()]
            rounds = [*compare(versions, [*dict.fromkeys(read_examples(log).texts)])]
            for version in versions:
                version.process.communicate()
        for name in rounds[0]:
            before, now = zip(*(figures[name] for figures in rounds), strict=True)
            ratios = sorted(old / new for old, new in zip(before, now, strict=True))
            print(
                f"{bot}, {name}: {1000 * median(before):.2f} ms before, {1000 * median(now):.2f} "
                f"ms now, {median(ratios):.2f} times as fast ({ratios[0]:.2f} to {ratios[-1]:.2f})",
                flush=True,
            )


if __name__ == "__main__":
    serve(sys.argv[2]) if sys.argv[1] == "--serve" else main(*sys.argv[1:])
