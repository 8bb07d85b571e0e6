"""Measure demur beside Rasa, SetFit, semantic-router and TF-IDF, on one machine in one run.

`make bench [DATA=FOLDER]` runs all of it. The folder has hint3/, benchmark/banking/ and
entities/snips/. Most of the time goes to training SetFit and Rasa. Without the part `intents`,
`prediction` trains those two in a moment, to poor models that predict just as fast.
"""

import argparse
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from calling import ENVIRONMENTS, call, install_megabytes, python_of
from contenders import CONTENDERS

from demur import read_examples
from demur.calibration import expected_calibration_error
from demur.policy import Entity

sys.path.append(str(Path(__file__).parents[1]))
import entities
from timing import seconds

BOTS = ("sofmattress", "curekart")
SINGLES, BATCH = 220, 800
# Unlike the estimator, these do not import scikit-learn.
LIGHT_STARTS = {
    "Predictor": ("-c", "import sys, demur; demur.Predictor(sys.argv[1]).decide(sys.argv[2])"),
    "its command": ("-m", "demur", "predict"),
}


class Table:
    """Each figure's measurements, by contender. They are also shown as they come."""

    def __init__(self, names):
        self._names, self._figures = names, defaultdict(lambda: defaultdict(list))

    def add(self, title, name, value):
        self._figures[title][name].append(value)
        print(f"{name}: {title} {value:.2f}", file=sys.stderr, flush=True)

    def add_training(self, what, name, trained):
        self.add(f"Training, {what} (s)", name, trained.seconds)
        self.add(f"Training, {what} (CPU s)", name, trained.cpu_seconds)

    def show(self):
        rivals = [name for name in ("Rasa", "SetFit") if {name, "demur"} <= {*self._names}]
        headings = ["", *self._names, *(f"{name} ÷ demur" for name in rivals)]
        print("|", " | ".join(headings), "|\n" + "|---" * len(headings) + "|")
        for title, values in self._figures.items():
            medians = {name: np.median(own) for name, own in values.items()}
            cells = [_figure(medians[name]) if name in medians else "" for name in self._names]
            cells += [
                f"{medians[n] / medians['demur']:.2f}" if n in medians else "" for n in rivals
            ]
            print(f"| {title} |", " | ".join(cells), "|")


def _figure(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}"


def quality(results, truths, has_unknown):
    """Give accuracy and ECE. A tool that never says unknown gets the test rows' best threshold."""
    intents, confidence = np.array([r[0] for r in results]), np.array([r[1] for r in results])
    right, unknown = intents == truths, np.array([truth is None for truth in truths])
    # Without an unknown outcome, confidence can only be that the named intent is right.
    ece = expected_calibration_error(np.clip(confidence, 0, 1), right)
    cuts = [0] if has_unknown else [*np.unique(confidence), np.inf]
    accuracy = max(np.where(confidence >= cut, right, unknown).mean() for cut in cuts)
    return 100 * accuracy, 100 * ece


def read_bot(data, bot, split):
    return read_examples(data / "hint3" / f"{bot}_{split}.csv")


def measure_intents(options, work, table):
    # Downloads stay out of the timings.
    for name in {"demur", "demur --tune", "SetFit", "semantic-router"} & {*options.contenders}:
        texts = ["hello", "hi there", "good bye", "see you", "thanks", "thank you"]
        call(name, "train", work / name, texts=texts, labels=[*"aabbcc"])
    for bot in options.bots:
        examples, test = (read_bot(options.data, bot, split) for split in ("train", "test"))
        truths = np.array([None if row.is_unknown else row.label for row in test.rows])
        for name in options.contenders:
            folder = work / bot / name
            trained = call(name, "train", folder, texts=examples.texts, labels=examples.labels)
            table.add_training(f"{len(examples)} examples", name, trained)
            results = call(name, "predict", folder, texts=test.texts).reply
            accuracy, ece = quality(results, truths, has_unknown=name.startswith("demur"))
            table.add(f"Accuracy on {bot}", name, accuracy)
            table.add(f"ECE on {bot}", name, ece)


def measure_entities(options, work, table):
    """Use the first draw of benchmarks/entities.py."""
    for size in options.snips:
        taught, tested = entities.draw(options.data / "entities", f"snips-{size}", seed=0)
        texts, labels = ([row[key] for row in taught] for key in ("text", "label"))
        marks = [
            [{"entity": m.entity, "start": m.start, "end": m.end} for m in entities.learnable(row)]
            for row in taught
        ]
        for name in (name for name in options.contenders if name in ("demur", "Rasa")):
            folder, what = work / f"snips-{size}" / name, f"SNIPS at {size} an intent"
            trained = call(name, "train", folder, texts=texts, labels=labels, marks=marks)
            table.add_training(what, name, trained)
            spans = call(name, "find_entities", folder, texts=[r["text"] for r in tested]).reply
            found = [[Entity(entity, None, *rest) for entity, *rest in own] for own in spans]
            for title, value in zip(("F1", "ECE"), entities.score(tested, found), strict=True):
                table.add(f"Entity {title}, {what}", name, value)


def measure_prediction(options, work, table):
    """Take turns, so that a change in the machine's speed meets all alike."""
    texts = read_examples(options.data / "benchmark" / "banking" / "test.tsv").texts
    messages = np.random.default_rng(0).permutation(texts).tolist()
    models, examples = work / BOTS[0], read_bot(options.data, BOTS[0], "train")
    for name in (name for name in options.contenders if not (models / name).exists()):
        call(name, "train", models / name, texts=examples.texts, labels=examples.labels, quick=True)
    latencies = defaultdict(list)
    for name in options.contenders * options.rounds:
        folder, batch = models / name, messages[SINGLES:][:BATCH]
        timed = call(name, "speed", folder, singles=messages[:SINGLES], batch=batch)
        latencies[name] += timed.reply[0]
        table.add("Batch (messages a second)", name, BATCH / timed.reply[1])
        cold = call(name, "predict", folder, texts=messages[:1]).seconds
        table.add("Cold start in Python (s)", name, cold)
        for way, arguments in LIGHT_STARTS.items():
            if name.startswith("demur"):
                command = [sys.executable, *arguments, folder, messages[0]]
                cold = seconds(subprocess.run, command, check=True, capture_output=True)
            table.add(f"Cold start, demur by {way} (s)", name, cold)
        table.add("Peak memory (MB)", name, timed.megabytes)
    for name, own in latencies.items():
        for title, share in (("median", 50), ("99th percentile", 99)):
            table.add(f"One message, {title} (ms)", name, 1000 * np.percentile(own, share))


def measure_size(options, work, table):
    for name in options.contenders:
        table.add("Install size (MB)", name, install_megabytes(name))


PARTS = {
    "intents": measure_intents,
    "entities": measure_entities,
    "prediction": measure_prediction,
    "size": measure_size,
}


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    for flag, choices in (("--contenders", CONTENDERS), ("--parts", PARTS), ("--bots", BOTS)):
        parser.add_argument(flag, nargs="+", choices=choices, default=[*choices])
    parser.add_argument("--snips", nargs="+", type=int, default=[10], help="Rows an intent.")
    parser.add_argument("--rounds", type=int, default=3, help="Turns of the part `prediction`.")
    for name in ("peers", "rasa"):
        parser.add_argument(f"--{name}-env", type=Path, default=ENVIRONMENTS[name], metavar="DIR")
    options = parser.parse_args()
    ENVIRONMENTS.update(peers=options.peers_env, rasa=options.rasa_env)
    for name in options.contenders:
        if not python_of(name).exists():
            parser.error(f"{name} needs {python_of(name)}, which `make bench` sets up.")
    return options


def main():
    options = parse_options()
    table = Table(options.contenders)
    with tempfile.TemporaryDirectory() as work:
        for part in (part for part in PARTS if part in options.parts):
            PARTS[part](options, Path(work), table)
    table.show()


if __name__ == "__main__":
    main()
