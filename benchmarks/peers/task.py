"""Do one task with one contender, in whichever environment has it.

Usage: python task.py CONTENDER TASK FOLDER REQUEST.json REPLY.json
"""

import json
import sys
import time
from pathlib import Path

from contenders import CONTENDERS

WARM_UP = 20


def train(contender, folder, texts, labels):
    folder.mkdir(parents=True, exist_ok=True)
    contender.train(texts, labels, folder)


def predict(contender, folder, texts):
    return contender.load(folder)(texts)


def speed(contender, folder, singles, batch):
    """Give the seconds of each single message, and of the batch."""
    classify = contender.load(folder)

    def seconds(texts):
        started = time.perf_counter()
        classify(texts)
        return time.perf_counter() - started

    return [seconds([text]) for text in singles][WARM_UP:], seconds(batch)


def install_size(contender, folder):
    """Give the bytes of its packages and of all that they require, without compiled Python."""
    from importlib.metadata import distribution

    from pip._vendor.packaging.requirements import Requirement

    wanted, seen, files = [(name, "") for name in contender.packages], set(), set()
    while wanted:
        if (entry := wanted.pop()) in seen:
            continue
        seen.add(entry)
        package = distribution(entry[0])
        files |= {Path(file.locate()) for file in package.files if file.suffix != ".pyc"}
        for needed in map(Requirement, package.requires or ()):
            if needed.marker is None or needed.marker.evaluate({"extra": entry[1]}):
                wanted += [(needed.name, extra) for extra in ("", *needed.extras)]
    return sum(file.stat().st_size for file in files if file.is_file())


TASKS = {task.__name__: task for task in (train, predict, speed, install_size)}

if __name__ == "__main__":
    name, task, folder, request, reply = sys.argv[1:]
    arguments = json.loads(Path(request).read_text())
    Path(reply).write_text(json.dumps(TASKS[task](CONTENDERS[name], Path(folder), **arguments)))
