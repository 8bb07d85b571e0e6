"""Measure what a larger encoder buys and costs on HINT3's two bots, beside the default.

Usage: python benchmarks/encoders.py DATA_DIR [ENCODER...]

The encoders take turns on the messages, so that a change in the machine's speed meets all alike.
"""

import sys
import time
from pathlib import Path
from statistics import median

from timing import PAUSE, seconds

from demur import IntentClassifier, read_examples

BOTS, TURN, TIMED = ("sofmattress", "curekart"), 20, 100
LARGER = ("sentence-transformers/all-MiniLM-L12-v2", "sentence-transformers/all-mpnet-base-v2")


def main(data, *encoders):
    models = {name: IntentClassifier(name) for name in (None, *(encoders or LARGER))}
    for model in models.values():
        # Downloads and exports stay out of the timings.
        model.fit(["hello", "hi there", "good bye", "see you"], [*"aabb"])
    for bot in BOTS:
        examples, test = (
            read_examples(Path(data, "hint3", f"{bot}_{split}.csv")) for split in ("train", "test")
        )
        training = {name: seconds(model.fit, examples) for name, model in models.items()}
        texts, latencies = [*dict.fromkeys(test.texts)], {name: [] for name in models}
        for start in range(0, TIMED, TURN):
            for name, model in models.items():
                time.sleep(PAUSE)
                latencies[name] += [seconds(model.decide, t) for t in texts[start : start + TURN]]
        for name, model in models.items():
            figures = model.evaluate(test).to_dict()
            print(
                f"{bot}, {name or 'default'}: accuracy {100 * figures['accuracy']:.1f}, "
                f"ECE {100 * figures['ece']:.1f}, training {training[name] / training[None]:.1f} "
                f"times, one message {median(latencies[name]) / median(latencies[None]):.1f} times",
                flush=True,
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
