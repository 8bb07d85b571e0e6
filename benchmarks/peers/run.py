"""Measure demur beside SetFit, semantic-router and TF-IDF, on one machine in one run.

Usage: make bench [DATA=FOLDER], where the folder has hint3/ and benchmark/banking/

Most of its time goes to training SetFit. `run.py FOLDER --prediction-only` trains that on one
example an intent, which predicts just as fast, and leaves out training and accuracy.
"""

import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from calling import call
from contenders import CONTENDERS

from demur import read_examples
from demur.calibration import expected_calibration_error

BOTS = ("sofmattress", "curekart")
ROUNDS, SINGLES, BATCH = 3, 220, 800


def quality(results, truths, has_unknown):
    """Give accuracy and ECE. A tool that never says unknown gets the test rows' best threshold."""
    intents, confidence = np.array([r[0] for r in results]), np.array([r[1] for r in results])
    right, unknown = intents == truths, np.array([truth is None for truth in truths])
    # Without an unknown outcome, confidence can only be that the named intent is right.
    ece = expected_calibration_error(np.clip(confidence, 0, 1), right)
    cuts = [0] if has_unknown else [*np.unique(confidence), np.inf]
    accuracy = max(np.where(confidence >= cut, right, unknown).mean() for cut in cuts)
    return 100 * accuracy, 100 * ece


def train_and_score(data, bot, work, figures):
    examples, test = (read_examples(data / "hint3" / f"{bot}_{s}.csv") for s in ("train", "test"))
    truths = np.array([None if row.is_unknown else row.label for row in test.rows])
    for name in CONTENDERS:
        print(f"Training {name} on {bot}", file=sys.stderr)
        folder = work / bot / name
        trained = call(name, "train", folder, texts=examples.texts, labels=examples.labels)
        figures[f"Training, {len(examples)} examples (s)"][name].append(trained.seconds)
        results = call(name, "predict", folder, texts=test.texts).reply
        accuracy, ece = quality(results, truths, has_unknown=name.startswith("demur"))
        figures[f"Accuracy on {bot}"][name].append(accuracy)
        figures[f"ECE on {bot}"][name].append(ece)


def train_for_timing(data, work):
    examples = read_examples(data / "hint3" / f"{BOTS[0]}_train.csv")
    rows = [*zip(examples.labels, examples.texts, strict=True)]
    for name in CONTENDERS:
        labels, texts = zip(*(dict(rows).items() if name == "SetFit" else rows), strict=True)
        call(name, "train", work / BOTS[0] / name, texts=texts, labels=labels)


def command_seconds(model, text):
    """Unlike the estimator, demur's command does not import scikit-learn."""
    started = time.perf_counter()
    command = [sys.executable, "-m", "demur", "predict", model, text]
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - started


def time_prediction(messages, models, figures):
    """Take turns, so that a change in the machine's speed meets all alike."""
    latencies = defaultdict(list)
    for _ in range(ROUNDS):
        for name in CONTENDERS:
            print(f"Timing {name}", file=sys.stderr)
            texts = {"singles": messages[:SINGLES], "batch": messages[SINGLES:][:BATCH]}
            timed = call(name, "speed", models / name, **texts)
            latencies[name] += timed.reply[0]
            cold = call(name, "predict", models / name, texts=messages[:1])
            figures["Batch (messages a second)"][name].append(BATCH / timed.reply[1])
            figures["Cold start in Python (s)"][name].append(cold.seconds)
            figures["Cold start, demur by its command (s)"][name].append(
                command_seconds(models / name, messages[0])
                if name.startswith("demur")
                else cold.seconds
            )
            figures["Peak memory (MB)"][name].append(timed.megabytes)
    for name, seconds in latencies.items():
        for title, share in (("median", 50), ("99th percentile", 99)):
            figures[f"One message, {title} (ms)"][name].append(1000 * np.percentile(seconds, share))


def main(data, prediction_only):
    figures = defaultdict(lambda: defaultdict(list))
    texts = read_examples(data / "benchmark" / "banking" / "test.tsv").texts
    messages = np.random.default_rng(0).permutation(texts).tolist()
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        if prediction_only:
            train_for_timing(data, work)
        else:
            # Downloads stay out of the timings.
            for name in ("demur --tune", "SetFit"):
                call(name, "train", work / name, texts=messages[:6], labels=[*"aabbcc"])
            for bot in BOTS:
                train_and_score(data, bot, work, figures)
        time_prediction(messages, work / BOTS[0], figures)
        for name in CONTENDERS:
            figures["Install size (MB)"][name].append(call(name, "install_size", work).reply / 1e6)
    print(
        "| |", " | ".join(CONTENDERS), "| SetFit ÷ demur |\n" + "|---" * (len(CONTENDERS) + 2) + "|"
    )
    for title, values in figures.items():
        medians = {name: np.median(values[name]) for name in CONTENDERS}
        cells = [f"{value:,.0f}" if value >= 100 else f"{value:.1f}" for value in medians.values()]
        print(f"| {title} |", " | ".join(cells), f"| {medians['SetFit'] / medians['demur']:.2f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--prediction-only" in sys.argv[2:])
