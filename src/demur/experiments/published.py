"""Published accuracy and macro-F1 in the nine cells, in percent, to print beside ours."""

from typing import NamedTuple


class Published(NamedTuple):
    """One entry's figures in one cell."""

    accuracy: float
    macro_f1: float


_RATIOS = (0.25, 0.5, 0.75)
_ENTRIES = {
    # Won & Park, "Uncovering the Effectiveness of Calibration on Open Intent Classification".
    # Their first four F1 figures for StackOverflow 0.25 are as printed, and probably misprints.
    "msp": {
        "banking": [(43.67, 50.09), (59.73, 71.18), (75.89, 83.6)],
        "oos": [(47.02, 47.62), (62.96, 70.41), (74.07, 82.38)],
        "stackoverflow": [(28.67, 75.89), (52.42, 63.01), (72.17, 77.95)],
    },
    "doc": {
        "banking": [(56.99, 58.03), (64.81, 73.12), (76.77, 83.34)],
        "oos": [(74.97, 66.37), (77.16, 78.26), (78.73, 83.59)],
        "stackoverflow": [(42.74, 76.77), (52.53, 62.84), (68.91, 75.06)],
    },
    "openmax": {
        "banking": [(49.94, 54.14), (65.31, 74.24), (77.45, 84.07)],
        "oos": [(68.5, 61.99), (80.11, 80.56), (76.8, 73.16)],
        "stackoverflow": [(40.28, 77.45), (60.35, 68.18), (74.42, 79.78)],
    },
    "deepunk": {
        "banking": [(64.21, 61.36), (72.73, 77.53), (78.52, 84.31)],
        "oos": [(81.43, 71.16), (83.35, 82.16), (83.71, 86.23)],
        "stackoverflow": [(47.84, 78.52), (58.98, 68.01), (72.33, 78.28)],
    },
    "adb": {
        "banking": [(78.85, 71.62), (78.86, 80.9), (81.08, 85.96)],
        "oos": [(87.59, 77.19), (86.54, 85.05), (86.32, 88.53)],
        "stackoverflow": [(86.72, 81.08), (86.4, 85.83), (82.78, 85.99)],
    },
    "c-lc": {
        "banking": [(83.69, 68.59), (79.98, 77.34), (70.45, 73.27)],
        "oos": [(90.12, 71.81), (85.52, 76.55), (75.81, 68.75)],
        "stackoverflow": [(84.55, 71.12), (80.50, 76.18), (75.25, 77.90)],
    },
    "c-adb": {
        "banking": [(83.58, 75.46), (81.66, 81.14), (78.82, 83.66)],
        "oos": [(91.65, 81.45), (88.23, 84.61), (84.60, 85.18)],
        "stackoverflow": [(90.07, 83.85), (87.10, 85.47), (82.24, 85.41)],
    },
    "c-lc-val": {
        "banking": [(81.38, 74.04), (81.31, 81.52), (78.42, 81.61)],
        "oos": [(89.48, 80.78), (88.93, 86.45), (85.61, 85.28)],
        "stackoverflow": [(85.56, 79.06), (87.23, 85.75), (85.35, 87.77)],
    },
    # github.com/thuiar/TEXTOIR.
    "knncl": {
        "banking": [(86.14, 77.01), (82.76, 81.31), (77.50, 82.30)],
        "oos": [(93.07, 82.45), (88.66, 83.99), (85.07, 85.11)],
        "stackoverflow": [(85.04, 79.06), (86.69, 86.15), (83.15, 86.73)],
    },
    "da-adb": {
        "banking": [(81.19, 73.73), (81.51, 82.53), (81.12, 85.65)],
        "oos": [(89.48, 79.92), (87.93, 85.64), (87.39, 88.41)],
        "stackoverflow": [(89.07, 82.83), (87.78, 86.91), (83.56, 86.84)],
    },
    "da-adb (llama)": {
        "banking": [(83.29, 76.78), (82.66, 83.67), (82.19, 86.52)],
        "oos": [(91.53, 84.54), (90.29, 88.86), (89.23, 90.48)],
        "stackoverflow": [(85.54, 77.81), (86.42, 86.09), (82.69, 86.28)],
    },
    # github.com/tgargiani/Adaptive-Boundary.
    "metric learning + boundary": {
        "banking": [(85.71, 78.86), (83.78, 84.93), (84.40, 88.39)],
    },
}


def published(method: str, dataset: str, known_ratio: float) -> Published | None:
    """Give a method's published figures in a cell, if it has any."""
    figures = dict(zip(_RATIOS, _ENTRIES.get(method, {}).get(dataset, ()), strict=False))
    return Published(*figures[known_ratio]) if known_ratio in figures else None


def best_published(dataset: str, known_ratio: float) -> Published | None:
    """Give a cell's best accuracy and best macro-F1, which may come from different entries."""
    entries = [entry for name in _ENTRIES if (entry := published(name, dataset, known_ratio))]
    return Published(*map(max, zip(*entries, strict=True))) if entries else None
