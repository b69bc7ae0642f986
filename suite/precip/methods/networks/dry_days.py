"""Compute once what all of a place's dry days share. In most climates they are over half of the days."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

BATCH_MULTIPLE = 8
"""PyTorch prepares its routines anew for each size of batch, so the sizes are rounded up."""


def like_commonest(values: Tensor) -> Tensor:
    """Mark the days of (place, day, value) that equal their place's commonest day, which is one without any rain."""
    values = values.detach()
    commonest = values.sum(dim=2).mode(dim=1).indices
    return (values - values[torch.arange(len(values)), commonest, None]).abs_().amax(dim=2) == 0


def once_for_alike(function: Callable[[Tensor], Tensor], values: Tensor, alike: Tensor) -> Tensor:
    """Apply a function to each row of (place × day, ...), and give (place, day, ...).

    The days of a place that are marked in ``alike`` (place, day) all get the result of the first of them.
    """
    rows = torch.arange(alike.numel(), device=alike.device).view_as(alike)
    first = rows.gather(1, alike.byte().argmax(dim=1, keepdim=True))
    needed, positions = torch.where(alike, first, rows).flatten().unique(return_inverse=True)
    needed = functional.pad(needed, (0, -len(needed) % BATCH_MULTIPLE))
    return function(values.index_select(0, needed)).index_select(0, positions).unflatten(0, alike.shape)
