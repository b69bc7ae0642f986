"""The networks of the Lushui paper: LSTM, CNN-LSTM, and both of its descriptions of the A-CNN-LSTM."""

from abc import abstractmethod

import torch
from torch import Tensor, nn
from torch.nn import functional

from suite.precip.methods.networks.dry_days import like_commonest, once_for_alike
from suite.precip.methods.networks.layers import Layers, dropped


class Lstm(Layers):
    """LSTMs of 128 and 64 units read the days, and 8 dense units their last state (section 3.2.2)."""

    dropout_rate = 0.0

    def __init__(self, features: int, window: int, sequence_days: int) -> None:
        super().__init__(window, sequence_days)
        self.first_lstm = nn.LSTM(features, 128, batch_first=True)
        self.second_lstm = nn.LSTM(128, 64, batch_first=True)
        self.add_head()

    def add_head(self) -> None:
        self.compression = nn.Linear(64, 8)
        self.output = nn.Linear(8, 1)

    def initialise(self, generator: torch.Generator) -> None:
        super().initialise(generator)
        if hasattr(self, "compression"):  # only eight units carry the output, so none may start dead
            nn.init.constant_(self.compression.bias, 0.1)

    def penalised(self) -> list[Tensor]:
        return [self.first_lstm.get_parameter("weight_ih_l0")]

    def read(self, features: Tensor, dropout: torch.Generator | None = None) -> Tensor:
        # A place's dry sequences share one draw of the dropout, which leaves each one's expected loss as it is.
        dry = like_commonest(features).unfold(1, self.sequence_days, 1).all(dim=2)
        sequences = self.sequences(dropped(features, self.dropout_rate, dropout) if self.dropout_rate else features)
        return once_for_alike(lambda some: self.head(self.states(some)), sequences, dry)[..., 0]

    def states(self, sequences: Tensor) -> Tensor:
        return self.second_lstm(self.first_lstm(sequences)[0])[0]

    def head(self, states: Tensor) -> Tensor:
        return self.output(self.compression(states[:, -1]).relu())


class _Convolutional(Lstm):
    """Two blocks of 3 × 3 convolution and 2 × 2 pooling, of 32 and 64 channels, encode each day's window."""

    dropout_rate = 0.2

    def __init__(self, channels: int, features: int, window: int, sequence_days: int, padded: bool) -> None:
        super().__init__(features, window, sequence_days)
        self.padded = padded
        self.first_convolution = nn.Conv2d(channels, 32, 3, padding=int(padded))
        self.second_convolution = nn.Conv2d(32, 64, 3, padding=int(padded))
        self.side = window // 4 if padded else (window - 6) // 4  # of the map that the second block leaves
        if padded:  # each window then has its own border of zeros, and shares no arithmetic with its neighbours
            self.window_cost_in_cells = 0.0

    @abstractmethod
    def summarise(self, places: list[Tensor]) -> Tensor:
        """Turn the (..., 64) of each place in the second block's map into the day's features."""

    def encode_windows(self, windows: Tensor) -> Tensor:
        used = self.window if self.padded else 4 * self.side + 6  # pooling drops the odd last row and column
        cells = windows[..., :used, :used].movedim(2, -1).contiguous()
        return once_for_alike(self._encode_cells, cells.flatten(0, 1), like_commonest(cells.flatten(2)))

    def _encode_cells(self, cells: Tensor) -> Tensor:
        """Turn (window, row, column, channel) into (window, feature)."""
        maps = cells.movedim(-1, 1)
        for layer in (self.first_convolution, self.second_convolution):
            # The bias and ReLU commute with a maximum, and pooling first leaves a quarter of their work.
            maps = functional.max_pool2d(functional.conv2d(maps, layer.weight, padding=int(self.padded)), 2)
            maps = maps.add_(layer.get_parameter("bias")[:, None, None]).relu_()
        return self.summarise(list(maps.flatten(2).unbind(2)))

    def encode_maps(self, maps: Tensor) -> Tensor:
        """Dilating each layer where ``encode_windows`` strides gives the same numbers, without repeating any sum."""
        rows, columns = (size - self.window + 1 for size in maps.shape[2:])
        maps = maps.contiguous(memory_format=torch.channels_last)
        maps = functional.max_pool2d(self.first_convolution(maps), 2, stride=1).relu()
        maps = functional.conv2d(maps, self.second_convolution.weight, self.second_convolution.bias, dilation=2)
        maps = functional.max_pool2d(maps, 2, stride=1, dilation=2).relu().movedim(1, -1)
        offsets = range(0, 4 * self.side, 4)
        return self.summarise([maps[:, up : up + rows, right : right + columns] for up in offsets for right in offsets])

    def states(self, sequences: Tensor) -> Tensor:
        """The LSTMs are half of a training step, so only they use bfloat16. Weights and predictions stay float32."""
        with torch.autocast("cpu", enabled=self.mixed_precision and sequences.requires_grad and sequences.is_cpu):
            return super().states(sequences).float()


class CnnLstm(_Convolutional):
    """Global average pooling and 32 dense units sum up each day."""

    def __init__(self, channels: int, window: int, sequence_days: int, padded: bool = False) -> None:
        super().__init__(channels, 32, window, sequence_days, padded)
        self.summary = nn.Linear(64, 32)

    def summarise(self, places: list[Tensor]) -> Tensor:
        return self.summary(sum(places[1:], places[0]) / len(places)).relu()


class AttentionCnnLstm(CnnLstm):
    """The layer list of section 3.2.2: one softmax over the days weighs what the LSTMs read."""

    def __init__(self, channels: int, window: int, sequence_days: int, padded: bool = False) -> None:
        super().__init__(channels, window, sequence_days, padded)
        self.attention = nn.Linear(32, 1)

    def sequences(self, features: Tensor) -> Tensor:
        sequences = super().sequences(features)
        # Weights that average 1, not 1 / days, keep the LSTM's input at the features' scale.
        return sequences * (self.attention(sequences).softmax(dim=1) * self.sequence_days)


class TwoAttentionCnnLstm(_Convolutional):
    """Equations 1 to 9: additive attention over the places of each day's map, and over the LSTM's states."""

    def __init__(self, channels: int, window: int, sequence_days: int, padded: bool = False) -> None:
        super().__init__(channels, 64, window, sequence_days, padded)
        self.place_key, self.place_score = nn.Linear(64, 64), nn.Linear(64, 1, bias=False)

    def add_head(self) -> None:
        self.day_key, self.day_query = nn.Linear(64, 64), nn.Linear(64, 64, bias=False)
        self.day_score = nn.Linear(64, 1, bias=False)
        self.output = nn.Linear(64, 1)

    def summarise(self, places: list[Tensor]) -> Tensor:
        stacked = torch.stack(places)
        return (self.place_score(self.place_key(stacked).tanh()).softmax(dim=0) * stacked).sum(dim=0)

    def head(self, states: Tensor) -> Tensor:
        # The last state asks, since it alone has read the whole sequence.
        scores = self.day_score((self.day_key(states) + self.day_query(states[:, -1:])).tanh())
        return self.output((scores.softmax(dim=1) * states).sum(dim=1))
