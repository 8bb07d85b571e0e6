"""Run transformer layers on messages that are packed end to end, with next to no padding."""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor, nn

# The kernels are compiled once for each shape, so there should be few shapes.
_WIDTH_STEP = 16
_LEAST_WIDTH = 32


def pool_packed(
    layers: Iterable[nn.Module], states: Sequence[Tensor], device: torch.device
) -> Tensor:
    """Give each message's mean pool after the layers, from its (tokens, width) states before."""
    lengths = torch.tensor([len(tokens) for tokens in states])
    width = max(_LEAST_WIDTH, -(-int(lengths.max()) // _WIDTH_STEP) * _WIDTH_STEP)
    starts = torch.tensor(_first_fit(lengths.tolist(), width))
    rows = int(starts.max()) // width + 1
    messages = torch.arange(len(states)).repeat_interleave(lengths)
    places = torch.arange(len(messages)) + (starts + lengths - lengths.cumsum(0))[messages]
    owners = torch.full((rows * width,), len(states)).index_put_((places,), messages).to(device)
    packed = torch.zeros(rows * width, states[0].shape[1])
    packed[places] = torch.cat([tokens.float() for tokens in states])

    hidden, by_row = packed.to(device).view(rows, width, -1), owners.view(rows, 1, width)
    mask = torch.where(by_row[:, :, :, None] == by_row[:, :, None, :], 0.0, -torch.inf)
    for layer in layers:
        output = layer(hidden, attention_mask=mask)
        hidden = output[0] if isinstance(output, tuple) else output
    sums = torch.zeros(len(states) + 1, hidden.shape[2], device=device)
    sums = sums.index_add(0, owners, hidden.flatten(0, 1).float())
    return sums[:-1] / lengths.to(device)[:, None]


def _first_fit(lengths: list[int], width: int) -> list[int]:
    """Place the longest message first, each in the first row with room. Give where each starts."""
    starts, used = [0] * len(lengths), [0]
    for message in sorted(range(len(lengths)), key=lambda message: -lengths[message]):
        row = next(row for row, tokens in enumerate(used) if tokens + lengths[message] <= width)
        starts[message] = row * width + used[row]
        used[row] += lengths[message]
        used += [0] if used[-1] else []
    return starts
