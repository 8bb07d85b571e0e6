"""Time `demur train` and one prediction as a bot grows, beside the encoder alone in the same run.

A bot of 15,000 × N examples is CLINC150's train file N times, each copy with a word of its own in
front and intents of its own.

Usage: python benchmarks/scale.py DATA_DIR [EXAMPLES...]
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from timing import seconds

from demur import IntentClassifier, read_examples
from demur.encoders import load_encoder

WORDS = ["sales", "travel", "legal", "home", "school", "garden", "music", "health", "sport", "work"]
TIMED_MESSAGES = 300


def write_bot(rows, size, path):
    """A bot smaller than the file has 20 examples an intent."""
    if size < len(rows):
        rows = sorted(rows, key=lambda row: row.label)[::5]
    grown = [(f"{word} {row.text}", f"{word}/{row.label}") for word in WORDS for row in rows][:size]
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("text", "label"), *grown])
    return [text for text, _ in grown]


def train(data, model):
    """Give the seconds and the peak megabytes of the whole command."""
    started = time.perf_counter()
    command = [sys.executable, "-m", "demur", "train", data, "-o", model]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed.")
    return time.perf_counter() - started, usage.ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e3
    )


def main(data, sizes):
    rows = read_examples(data / "oos" / "train.tsv").rows
    messages = read_examples(data / "oos" / "dev.tsv").texts[::10][:TIMED_MESSAGES]
    with tempfile.TemporaryDirectory() as folder:
        # Training comes first: a child's peak memory starts at its parent's.
        trained = []
        for size in sizes:
            texts = write_bot(rows, size, Path(folder, "bot.csv"))
            cost = train(Path(folder, "bot.csv"), Path(folder, str(size)))
            trained.append((size, texts[:: max(1, size // 1500)], *cost))
        encoder = load_encoder()
        print("examples intents train_s train/embed peak_MB predict_ms predict/embed")
        for size, sample, duration, megabytes in trained:
            embedding = seconds(encoder.encode, sample) * size / len(sample)
            model = IntentClassifier.load(Path(folder, str(size)))
            pairs = [(seconds(model.decide, m), seconds(encoder.encode, [m])) for m in messages]
            latency, alone = map(median, zip(*pairs, strict=True))
            print(
                f"{size:8} {len(model.classes_) - 1:7} {duration:7.1f} "
                f"{duration / embedding:11.2f} "
                f"{megabytes:7.0f} {1000 * latency:10.1f} {latency / alone:13.2f}"
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]), [int(size) for size in sys.argv[2:]] or [600, 15_000, 150_000])
