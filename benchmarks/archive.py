"""Time `demur predict --input` on one core, against the encoder alone in the same run.

Usage: python benchmarks/archive.py MODEL MESSAGES_FILE
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from demur import IntentClassifier, read_examples


def job(folder, texts, rows, work):
    """Give the seconds and the peak megabytes of the whole command."""
    with (work / "log.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("id", "text")])
        csv.writer(file).writerows(enumerate(islice(cycle(texts), rows)))
    files = ["--input", work / "log.csv", "--output", work / "out.parquet"]
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "demur", "predict", folder, *files])
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - started, usage.ru_maxrss / 1000


def main(folder, messages):
    os.environ["OMP_NUM_THREADS"] = "1"
    texts = list(dict.fromkeys(read_examples(messages).texts))
    with tempfile.TemporaryDirectory() as work:
        idle = job(folder, texts, 1, Path(work))[0]
        rate = len(texts) / (job(folder, texts, len(texts), Path(work))[0] - idle)
        for rows in (100_000, 500_000):
            seconds, megabytes = job(folder, texts[:100], rows, Path(work))
            print(f"{rows:,} repeats: {rows / (seconds - idle):,.0f}/s, peak {megabytes:.0f} MB")
    encoder, started = IntentClassifier.load(folder).model_.encoder, time.perf_counter()
    encoder.encode(texts)
    alone = len(texts) / (time.perf_counter() - started)
    print(f"Distinct: {rate:.0f}/s, the encoder alone {alone:.0f}/s, ratio {rate / alone:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
