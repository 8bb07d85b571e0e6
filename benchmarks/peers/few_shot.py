"""Train on ten examples an intent, and score the top known intent on the in-scope test rows.

It needs the peers' environment, which `make .venv-peers/installed` sets up.

Usage: python benchmarks/peers/few_shot.py DATA_DIR/banking [CONTENDER...]
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from calling import call

from demur import IntentClassifier, read_examples

SHOTS = 10


def top_intents(name, folder, texts):
    if name.startswith("demur"):
        return [d.ranking[0].intent for d in IntentClassifier.load(folder).decide(texts)]
    return [intent for intent, _ in call(name, "predict", folder, texts=texts).reply]


def main(data, names):
    rows, seen, drawn = read_examples(data / "train.tsv").rows, Counter(), []
    for index in np.random.RandomState(0).permutation(len(rows)):
        seen[rows[index].label] += 1
        drawn += [rows[index]] * (seen[rows[index].label] <= SHOTS)
    test = [row for row in read_examples(data / "test.tsv").rows if not row.is_unknown]
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            call(
                name,
                "train",
                folder,
                texts=[r.text for r in drawn],
                labels=[r.label for r in drawn],
            )
            intents = top_intents(name, folder, [row.text for row in test])
        right = [intent == row.label for intent, row in zip(intents, test, strict=True)]
        print(f"{data.name}, {name}: {100 * np.mean(right):.2f}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ["demur", "demur --tune", "SetFit"])
