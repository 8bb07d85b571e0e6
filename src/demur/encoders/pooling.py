"""Token vectors → one vector a message, by the modes that sentence-transformers defines."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from demur._utils.arrays import Floats


def _position_weighted_mean(tokens: Floats) -> Floats:
    pooled: Floats = np.average(tokens, axis=1, weights=np.arange(1, tokens.shape[1] + 1))
    return pooled


# Each takes (messages, tokens, width). A batch is never padded, so none needs a mask. Several
# modes are joined in this order.
POOLINGS: dict[str, Callable[[Floats], Floats]] = {
    "cls": lambda tokens: tokens[:, 0],
    "max": lambda tokens: tokens.max(axis=1),
    "mean": lambda tokens: tokens.sum(axis=1) / tokens.shape[1],
    "mean_sqrt_len_tokens": lambda tokens: tokens.sum(axis=1) / tokens.shape[1] ** 0.5,
    "weightedmean": _position_weighted_mean,
    "lasttoken": lambda tokens: tokens[:, -1],
}
_FLAG_NAMES = {"cls": "cls_token", "max": "max_tokens", "mean": "mean_tokens"}


def pooling_modes(config: Mapping[str, Any]) -> tuple[str, ...]:
    """Read the modes from a pooling `config.json`, which names them or has a flag for each."""
    if named := config.get("pooling_mode"):
        return (named,) if isinstance(named, str) else tuple(named)
    flagged = [m for m in POOLINGS if config.get(f"pooling_mode_{_FLAG_NAMES.get(m, m)}")]
    return tuple(flagged) or ("mean",)
