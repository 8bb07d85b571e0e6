"""`demur benchmark`."""

from collections.abc import Callable, Sequence
from itertools import groupby, product
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Annotated, TypeVar

from typer import Option

from demur.cli import options
from demur.cli.terminal import note, progress_bar, say, say_table
from demur.errors import DemurError
from demur.experiments.published import best_published, published
from demur.settings import DEFAULT_ENCODER, DEFAULT_METHOD, Settings

if TYPE_CHECKING:
    from demur.experiments.benchmark import CellSummary

Item = TypeVar("Item")

SOURCE = "https://raw.githubusercontent.com/thuiar/TEXTOIR/main/data"
_MAX_SEEDS = 1000
_SHOWN = {"accuracy": "Accuracy", "macro_f1": "Macro-F1", "auroc": "AUROC", "ece": "ECE"}


def benchmark(
    data: Annotated[
        Path | None, Option(metavar="DIR", help="A folder a set. Without it, they are downloaded.")
    ] = None,
    datasets: Annotated[str, Option(metavar="A,B")] = "banking,oos,stackoverflow",
    ratios: Annotated[
        str, Option(metavar="R,S", help="Shares of known intents.")
    ] = "0.25,0.5,0.75",
    methods: Annotated[str, Option(metavar="A,B")] = DEFAULT_METHOD,
    seeds: Annotated[str, Option(metavar="N,M", help="A list, or a range such as 0-4.")] = "0-4",
    split: Annotated[str, Option(metavar="dev|test", help="The split to score.")] = "test",
    unknown_rate: options.UnknownRate = 0.5,
    encoder: options.EncoderName = DEFAULT_ENCODER,
    output: Annotated[
        Path, Option("-o", "--output", metavar="FILE", help="A row a run. Runs in it are skipped.")
    ] = Path("results/benchmark.csv"),
    source: Annotated[str, Option(metavar="URL", help="Where to download the sets.")] = SOURCE,
) -> None:
    """Run the open-intent benchmark, and print its figures beside the published ones."""
    from demur.encoders import load_encoder
    from demur.encoders.cache import CachedEncoder
    from demur.experiments.benchmark import run_benchmark, summarize
    from demur.experiments.datasets import cache_folder, download_dataset, load_dataset
    from demur.experiments.protocol import Run

    names, shares = _parse(datasets, "--datasets", str), _parse(ratios, "--ratios", float)
    drawn = dict.fromkeys(seed for span in _parse(seeds, "--seeds", _span) for seed in span)
    recipes = [
        [Settings(method, unknown_rate, seed) for method in _parse(methods, "--methods", str)]
        for seed in drawn
    ]
    if data is None:
        data = cache_folder() / "benchmark"
        with progress_bar() as progress:
            for name in names:
                download_dataset(source, data, name, progress)
    sets = [load_dataset(data, name) for name in names]
    runs = [
        Run(dataset, ratio, split, settings)
        for of_seed, dataset, ratio in product(recipes, sets, shares)
        for settings in of_seed
    ]
    cached = CachedEncoder(load_encoder(encoder), cache_folder())
    rows = []
    with progress_bar() as progress:
        for row, was_done in run_benchmark(runs, cached, output, progress):
            rows.append(row)
            note(
                f"{len(rows)}/{len(runs)} {row['method']} on {row['dataset']} {row['known_ratio']},"
                f" seed {row['seed']}: {row['accuracy']} / {row['macro_f1']}"
                + " (done earlier)"
                * was_done
            )
    _say_summaries(summarize(rows), split)
    note(f"Each run's figures are in {output}")


def _span(text: str) -> range:
    first, _, last = text.partition("-")
    span = range(int(first), int(last or first) + 1)
    if not span or span[_MAX_SEEDS:]:
        raise ValueError(f"a range runs upward, over at most {_MAX_SEEDS} seeds")
    return span


def _parse(text: str, option: str, kind: Callable[[str], Item]) -> list[Item]:
    try:
        return list(dict.fromkeys(kind(item.strip()) for item in text.split(",")))
    except ValueError as error:
        raise DemurError(f"{option} {text} is not a list with commas between: {error}.") from error


def _say_summaries(summaries: Sequence["CellSummary"], split: str) -> None:
    say(f"Mean ± standard deviation over the seeds, in percent, on the {split} split.")
    say("Published figures are accuracy / macro-F1 on the test split.")
    for method, group in groupby(summaries, lambda summary: summary.method):
        cells = list(group)
        peer = "c-adb" if method == DEFAULT_METHOD else method
        rows = [(f"{c.dataset} {c.known_ratio:g}", c.seeds, *_figures([c], peer)) for c in cells]
        if len(cells) > 1:
            rows.append(("mean", min(cell.seeds for cell in cells), *_figures(cells, peer)))
        say()
        say_table((method, "Seeds", *_SHOWN.values(), f"Published {peer}", "Best published"), rows)


def _figures(cells: Sequence["CellSummary"], peer: str) -> list[str]:
    """Give the columns for one cell, or for the mean of several."""
    columns = []
    for name in _SHOWN:
        means = [cell.means[name] for cell in cells if name in cell.means]
        spread = cells[0].spreads.get(name) if len(cells) == 1 else None
        mean = f"{fmean(means):.2f}" if len(means) == len(cells) else "-"
        columns.append(mean if spread is None else f"{mean} ± {spread:.2f}")
    for entries in (
        [published(peer, cell.dataset, cell.known_ratio) for cell in cells],
        [best_published(cell.dataset, cell.known_ratio) for cell in cells],
    ):
        pairs = zip(*filter(None, entries), strict=True)
        columns.append(" / ".join(f"{fmean(pair):.2f}" for pair in pairs) if all(entries) else "-")
    return columns
