"""Draw each study from the rows of its table."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from demur.experiments.results import Row

_KNOWN, _UNKNOWN = "#0072b2", "#999999"


def _cell(row: Row) -> str:
    return f"{row['dataset']} {row['known_ratio']}"


def _alpha(row: Row) -> str:
    return f"α = {row['smoothing']}"


def _group(rows: Sequence[Row], name: Callable[[Row], str]) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[name(row)].append(row)
    return groups


def _column(rows: Sequence[Row], name: str) -> list[float]:
    return [float(row[name]) for row in rows]


def _panels(
    figure: Figure, rows: Sequence[Row], down: Callable[[Row], str], across: Callable[[Row], str]
) -> Iterator[tuple[Axes, list[Row]]]:
    """Lay out a grid of titled panels, and give each with its rows."""
    lines, columns = _group(rows, down), list(_group(rows, across))
    figure.set_size_inches(max(7, 3.1 * len(columns) + 1.6), 2.9 * len(lines) + 0.7)
    grid = figure.subplots(len(lines), len(columns), squeeze=False)
    for line, (name, members) in zip(grid, lines.items(), strict=True):
        for axes, column in zip(line, columns, strict=True):
            axes.set_title(f"{name}, {column}", fontsize=10)
            yield axes, _group(members, across)[column]


def _seeded_cell(row: Row) -> str:
    return f"{_cell(row)}, seed {row['seed']}"


def _draw_curves(figure: Figure, rows: Sequence[Row], by: str, label: str) -> None:
    def series(row: Row) -> str:
        return row["method"] if by == "smoothing" else f"{row['method']}, {_alpha(row)}"

    for axes, panel in _panels(
        figure, rows, lambda r: r["dataset"], lambda r: f"{r['known_ratio']} known"
    ):
        for colour, (name, members) in enumerate(_group(panel, series).items()):
            points = sorted(_group(members, lambda row: row[by]).items(), key=lambda p: float(p[0]))
            for column, title, style in (
                ("accuracy", "accuracy", "o-"),
                ("macro_f1", "macro-F1", "s--"),
            ):
                means = [fmean(_column(seeds, column)) for _, seeds in points]
                places = [float(place) for place, _ in points]
                axes.plot(places, means, style, color=f"C{colour % 10}", label=f"{name} {title}")
        axes.set(xlabel=label, ylabel="Percent, mean over seeds")
        axes.grid(alpha=0.3)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside right center")


def draw_smoothing(figure: Figure, rows: Sequence[Row]) -> None:
    """Accuracy and macro-F1 against label smoothing."""
    _draw_curves(figure, rows, "smoothing", "Smoothing α")


def draw_data_size(figure: Figure, rows: Sequence[Row]) -> None:
    """Accuracy and macro-F1 against the share of training rows."""
    _draw_curves(figure, rows, "data_share", "Share of each intent's rows")


def draw_confidence(figure: Figure, rows: Sequence[Row]) -> None:
    """The top logit of known and of unknown messages."""
    for axes, bins in _panels(figure, rows, _seeded_cell, _alpha):
        edges = [*_column(bins, "low"), float(bins[-1]["high"])]
        for side, colour in (("known", _KNOWN), ("unknown", _UNKNOWN)):
            axes.stairs(_column(bins, side), edges, fill=True, alpha=0.65, color=colour, label=side)
        axes.set(xlabel=f"Top logit (AUROC {bins[0]['auroc'] or 'undefined'})", ylabel="Messages")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside right center")


def draw_embedding(figure: Figure, rows: Sequence[Row]) -> None:
    """t-SNE of the last layer: known intents in colour, unknown in grey."""
    intents = sorted({row["intent"] for row in rows} - {""})
    # The palette's own two greys are left out.
    palette = np.delete(colormaps["tab20"](np.arange(20)), [14, 15], axis=0)
    handles = {}
    for axes, points in _panels(figure, rows, _seeded_cell, _alpha):
        for intent, members in sorted(_group(points, lambda row: row["intent"]).items()):
            colour = tuple(palette[intents.index(intent) % len(palette)]) if intent else "#cccccc"
            x, y = _column(members, "x"), _column(members, "y")
            handles[intent or "(unknown)"] = axes.scatter(x, y, s=7, color=colour, linewidths=0)
        score = points[0]["silhouette"]
        axes.set(xticks=[], yticks=[], xlabel=f"Silhouette {float(score):.2f}" if score else "")
    if len(intents) <= len(palette):
        names = sorted(handles)
        shown = [handles[name] for name in names]
        figure.legend(shown, names, loc="outside right center", markerscale=2.5, fontsize=9)


def draw_similarity(figure: Figure, rows: Sequence[Row]) -> None:
    """Linear CKA between the LayerNorm outputs of a network without smoothing and one with it."""
    for axes, pairs in _panels(figure, rows, _seeded_cell, _alpha):
        alignments = np.reshape(_column(pairs, "cka"), (int(pairs[-1]["plain_layer"]) + 1, -1))
        image = axes.imshow(alignments, origin="lower", vmin=0, vmax=1, cmap="magma")
        axes.locator_params(integer=True)
        label = f"LayerNorm, smoothed (last: {alignments[-1, -1]:.2f})"
        axes.set(xlabel=label, ylabel="LayerNorm, α = 0")
    figure.colorbar(image, ax=figure.axes, label="Linear CKA")
