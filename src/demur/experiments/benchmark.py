"""Many runs: skip the finished ones, log the rest, and sum them up by cell."""

import time
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from statistics import fmean, stdev

from demur.encoders import Encoder
from demur.errors import DemurWarning
from demur.evaluation.metrics import Figures
from demur.experiments.protocol import Run, perform
from demur.experiments.results import ResultLog
from demur.progress import Progress, silent

_KEYS = ("dataset", "known_ratio", "method", "seed", "split", "unknown_rate", "encoder", "data")
_SHARES = tuple(field.name for field in fields(Figures))


def run_benchmark(
    runs: Sequence[Run], encoder: Encoder, output: Path, progress: Progress = silent
) -> Iterator[tuple[dict[str, str], bool]]:
    """Give each run's row, with figures in percent, and whether it was in the file already."""
    log = ResultLog(output, _KEYS, [*_SHARES, "seconds"])
    for run in runs:
        key = asdict(run.settings) | {
            "dataset": run.dataset.name,
            "known_ratio": run.known_ratio,
            "split": run.split,
            "encoder": encoder.settings.name,
            "data": run.dataset.digest,
        }
        if finished := log.find(key):
            yield finished, True
            continue
        started = time.perf_counter()
        with warnings.catch_warnings():
            # The public sets' few contradictory rows are not the user's to mend.
            warnings.simplefilter("ignore", DemurWarning)
            shares = asdict(perform(run, encoder, progress).figures)
        figures = {name: share and round(100 * share, 2) for name, share in shares.items()}
        yield log.add(key | figures | {"seconds": round(time.perf_counter() - started)}), False


@dataclass(frozen=True)
class CellSummary:
    """One method in one cell: each figure's mean and standard deviation over the seeds."""

    method: str
    dataset: str
    known_ratio: float
    seeds: int
    means: dict[str, float]
    spreads: dict[str, float]


def summarize(rows: Iterable[dict[str, str]]) -> list[CellSummary]:
    """Group rows by method and cell."""
    groups = defaultdict(list)
    for row in rows:
        groups[row["method"], row["dataset"], float(row["known_ratio"])].append(row)
    summaries = []
    for cell, members in sorted(groups.items()):
        values = {name: [float(row[name]) for row in members if row[name]] for name in _SHARES}
        means = {name: fmean(figures) for name, figures in values.items() if figures}
        spreads = {name: stdev(figures) for name, figures in values.items() if len(figures) > 1}
        summaries.append(CellSummary(*cell, len(members), means, spreads))
    return summaries
