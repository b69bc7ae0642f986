"""What the four networks have in common."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn


class Layers(nn.Module, ABC):
    """A network in two steps, so that a day is encoded once for all the sequences that hold it.

    The encoding given here is for networks that see one cell, whose channels are its features.
    """

    window_cost_in_cells = 15.0
    """Encoding one window takes as long as this many cells of a whole map."""

    mixed_precision = False
    """Whether the layers that can do so train in bfloat16."""

    def __init__(self, window: int, sequence_days: int) -> None:
        super().__init__()
        self.window, self.sequence_days = window, sequence_days

    def initialise(self, generator: torch.Generator) -> None:
        """Draw the weights from ``generator``: torch's global one is shared by the folds' threads."""
        for name, parameter in self.named_parameters():
            if parameter.dim() > 1:
                nn.init.xavier_uniform_(parameter, generator=generator)
            else:
                nn.init.constant_(parameter, 1.0 if "weight" in name else 0.0)

    def penalised(self) -> list[Tensor]:
        """Return the weights that have an L2 penalty."""
        return []

    def encode_windows(self, windows: Tensor) -> Tensor:
        """Turn (place, day, channel, window, window) into (place, day, feature)."""
        return windows[..., 0, 0]

    def encode_maps(self, maps: Tensor) -> Tensor:
        """Encode every whole window of (day, channel, row, column) at once, giving (day, row, column, feature)."""
        return maps.movedim(1, -1)

    @abstractmethod
    def read(self, features: Tensor, dropout: torch.Generator | None = None) -> Tensor:
        """Turn (place, day, feature) into one value for each whole sequence of days, (place, sequence)."""

    def sequences(self, features: Tensor) -> Tensor:
        """Turn (place, day, feature) into (place × sequence, day of the sequence, feature)."""
        return features.unfold(1, self.sequence_days, 1).transpose(2, 3).flatten(0, 1)


def dropped(values: Tensor, rate: float, generator: torch.Generator | None) -> Tensor:
    """Apply dropout with the training's own generator. Without one, return the values."""
    if generator is None:
        return values
    return values * torch.rand(values.shape, generator=generator, device=values.device).ge_(rate).div_(1 - rate)
