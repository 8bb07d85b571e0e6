"""Plots of any classifier's results, from plain arrays. Each draws on `ax`, or on a new figure."""

from collections.abc import Sequence
from colorsys import hls_to_rgb
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.ticker import MaxNLocator, PercentFormatter
from numpy.typing import ArrayLike

from demur.calibration.reliability import Strategy, reliability_bins
from demur.evaluation.mapping import place_messages
from demur.evaluation.selection import risk_coverage, unknown_separation

BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#a6a6a6"
_MAX_COUNTED_BINS = 30
_MAX_LEGEND_ENTRIES = 20


def intent_colour(index: int) -> str:
    """Give any number of intents colours that differ from their neighbours', and are not grey."""
    return to_hex(hls_to_rgb((0.57 + index * 0.381966) % 1, (0.42, 0.55, 0.32)[index % 3], 0.8))


def plot_reliability(
    confidence: ArrayLike,
    correct: ArrayLike,
    bins: int = 15,
    strategy: Strategy = "uniform",
    ax: Axes | None = None,
) -> Axes:
    """Draw each bin's accuracy, its gap to the confidence, and its count along the top."""
    binned, ax = reliability_bins(confidence, correct, bins, strategy), _axes(ax)
    filled = binned.counts > 0
    middles = ((binned.edges[:-1] + binned.edges[1:]) / 2)[filled]
    widths, accuracy = np.diff(binned.edges)[filled], binned.accuracy[filled]
    ax.bar(middles, accuracy, widths, color=BLUE, edgecolor="white", label="Share right")
    gaps = binned.confidence[filled] - accuracy
    hatching: dict[str, Any] = {
        "color": "#ffffff80",
        "edgecolor": ORANGE,
        "hatch": "////",
        "lw": 0.6,
    }
    ax.bar(middles, gaps, widths, accuracy, label="Gap to the confidence", **hatching)
    ax.plot([0, 1], [0, 1], "--", color="#444444", linewidth=1)
    if bins <= _MAX_COUNTED_BINS:
        for middle, count in zip(middles, binned.counts[filled], strict=True):
            ax.text(middle, 1.02, f"{count:,}", rotation=90, ha="center", va="bottom", fontsize=8)
    ax.set(xlim=(0, 1), ylim=(0, 1.22), yticks=np.linspace(0, 1, 6), ylabel="Share right")
    ax.set_xlabel("Confidence" + " (messages per bin on top)" * (bins <= _MAX_COUNTED_BINS))
    ax.legend(loc="upper left", bbox_to_anchor=(0, 0.82), frameon=False, fontsize=8)
    return ax


def plot_histogram(
    probabilities: ArrayLike, bins: int = 15, label: str = "Confidence", ax: Axes | None = None
) -> Axes:
    """Draw how many messages get each probability."""
    values = np.asarray(probabilities, dtype=float)
    binned, ax = reliability_bins(values, np.ones_like(values), bins), _axes(ax)
    ax.bar(binned.edges[:-1], binned.counts, 1 / bins, align="edge", color=BLUE, edgecolor="white")
    ax.set(xlim=(0, 1), xlabel=label, ylabel="Messages")
    ax.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    return ax


def plot_unknown_scores(
    unknown_score: ArrayLike, is_unknown: ArrayLike, bins: int = 20, ax: Axes | None = None
) -> Axes:
    """Draw the scores of known and of unknown messages, with AUROC and AUPR if there are both."""
    scores, unknown = np.asarray(unknown_score, dtype=float), np.asarray(is_unknown, dtype=bool)
    span = min(0, scores.min()), max(1, scores.max())
    ax = _axes(ax)
    for rows, name, colour in ((~unknown, "Known", BLUE), (unknown, "Unknown", "#777777")):
        counts, edges = np.histogram(scores[rows], bins, span)
        ax.stairs(counts, edges, fill=True, alpha=0.6, color=colour, label=f"{name} messages")
    if unknown.any() and not unknown.all():
        ax.set_title("AUROC {:.1%}, AUPR {:.1%}".format(*unknown_separation(scores, unknown)))
    ax.set(xlim=span, xlabel="Score for unknown", ylabel="Messages")
    ax.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    ax.legend(frameon=False, loc="upper center")
    return ax


def plot_risk_coverage(
    confidence: ArrayLike,
    correct: ArrayLike,
    answerable: ArrayLike | None = None,
    operating_point: tuple[float, float] | None = None,
    max_error: float | None = None,
    colour: str = BLUE,
    ax: Axes | None = None,
) -> Axes:
    """Draw the error against the share answered. `operating_point` is such a pair, to mark."""
    curve, ax = risk_coverage(confidence, correct, answerable), _axes(ax)
    ax.plot(curve.answered, curve.error, color=colour)
    if max_error is not None:
        ax.axhline(max_error, linestyle="--", linewidth=1, color=ORANGE, label="Budget")
    if operating_point is not None:
        label = (
            None if "Operating point" in ax.get_legend_handles_labels()[1] else "Operating point"
        )
        ax.plot(*operating_point, "o", color=colour, mec="black", clip_on=False, label=label)
    # The first few answers can swing to any error, and must not set the scale.
    settled = curve.error[len(curve.error) // 10 :].max(initial=0)
    earlier = ax.get_ylim()[1] if not ax.get_autoscaley_on() else 0.01
    top = max(earlier, min(1, 1.3 * max(settled, max_error or 0, (operating_point or (0, 0))[1])))
    ax.set(xlim=(0, 1), ylim=(0, top), xlabel="Messages answered", ylabel="Answers that are wrong")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    if ax.get_legend_handles_labels()[0]:
        ax.legend(frameon=False, loc="lower right")
    return ax


def plot_message_map(
    vectors: ArrayLike, labels: Sequence[object], seed: int = 0, ax: Axes | None = None
) -> Axes:
    """Draw messages by t-SNE: intents in colour, and the label None in grey."""
    places, ax = place_messages(vectors, seed), _axes(ax)
    if len(labels) != len(places):
        raise ValueError("labels must have an entry for each vector.")
    intents = sorted({str(label) for label in labels if label is not None})
    index_of = {name: index for index, name in enumerate(intents)}
    groups = np.array([-1 if label is None else index_of[str(label)] for label in labels])
    dots = []
    for group, colour in enumerate([GREY, *map(intent_colour, range(len(intents)))], -1):
        x, y = places[groups == group].T
        dots.append(ax.scatter(x, y, s=10, color=colour, linewidths=0))
    if len(intents) <= _MAX_LEGEND_ENTRIES:
        legend = ax.legend(dots, [""] * len(dots), loc="center left", bbox_to_anchor=(1, 0.5))
        for text, name in zip(legend.get_texts(), ["(unknown)", *intents], strict=True):
            text.set(text=name, parse_math=False)
    ax.set(xticks=[], yticks=[])
    return ax


def _axes(ax: Axes | None) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(layout="constrained")[1]
    return ax
