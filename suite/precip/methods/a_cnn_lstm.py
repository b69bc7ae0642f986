"""The layers of the A-CNN-LSTM, as listed in section 3.2.2 of the Lushui paper."""

import torch
from torch import Tensor, nn
from torch.nn import functional

DROPOUT = 0.2


class AttentionCnnLstm(nn.Module):
    """Two convolution-pooling blocks encode each day's window. Attention weighs the days, and two LSTMs read them.

    Encoding and reading are separate steps, so a day is encoded once for all the sequences that hold it.
    """

    def __init__(self, channels: int, window: int, sequence_days: int) -> None:
        super().__init__()
        self.window, self.sequence_days = window, sequence_days
        self.first_convolution = nn.Conv2d(channels, 32, 3)
        self.second_convolution = nn.Conv2d(32, 64, 3)
        self.summary = nn.Linear(64, 32)
        self.attention = nn.Linear(32, 1)
        self.first_lstm = nn.LSTM(32, 128, batch_first=True)
        self.second_lstm = nn.LSTM(128, 64, batch_first=True)
        self.compression = nn.Linear(64, 8)
        self.output = nn.Linear(8, 1)

    def initialise(self, generator: torch.Generator) -> None:
        """Draw the weights from ``generator``: torch's global one is shared by the folds' threads."""
        for name, parameter in self.named_parameters():
            if "weight" in name:
                nn.init.xavier_uniform_(parameter, generator=generator)
            else:
                nn.init.zeros_(parameter)
        # Only eight units carry the output, so none may start dead.
        nn.init.constant_(self.compression.bias, 0.1)

    def encode_windows(self, windows: Tensor) -> Tensor:
        """Turn (..., channel, window, window) into (..., 32)."""
        maps = windows.flatten(0, -4).contiguous(memory_format=torch.channels_last)
        # ReLU and maximum commute, and pooling first leaves a quarter of the work.
        maps = functional.max_pool2d(self.first_convolution(maps), 2).relu()
        maps = functional.max_pool2d(self.second_convolution(maps), 2).relu()
        return self.summary(maps.mean((2, 3))).relu().unflatten(0, windows.shape[:-3])

    def encode_maps(self, maps: Tensor) -> Tensor:
        """Encode every whole window of (day, channel, row, column) at once, giving (day, row, column, 32).

        Neighbouring windows share nearly all their arithmetic. Dilating each layer where ``encode_windows`` strides
        gives the same numbers without repeating it.
        """
        rows, columns = (size - self.window + 1 for size in maps.shape[2:])
        maps = maps.contiguous(memory_format=torch.channels_last)
        maps = functional.max_pool2d(self.first_convolution(maps), 2, stride=1).relu()
        maps = functional.conv2d(maps, self.second_convolution.weight, self.second_convolution.bias, dilation=2)
        maps = functional.max_pool2d(maps, 2, stride=1, dilation=2).relu()
        offsets = range(0, 4 * (((self.window - 2) // 2 - 2) // 2), 4)
        parts = [maps[:, :, up : up + rows, right : right + columns] for up in offsets for right in offsets]
        return self.summary((sum(parts[1:], parts[0]) / len(parts)).permute(0, 2, 3, 1)).relu()

    def read(self, features: Tensor, dropout: torch.Generator | None = None) -> Tensor:
        """Turn (place, day, 32) into one value for each whole sequence of days, (place, sequence)."""
        if dropout is not None:
            features = features * (torch.rand(features.shape, generator=dropout) >= DROPOUT) / (1 - DROPOUT)
        sequences = features.unfold(1, self.sequence_days, 1).transpose(2, 3).flatten(0, 1)
        # Weights that average 1, not 1 / days, keep the LSTM's input at the features' scale.
        weights = self.attention(sequences).softmax(dim=1) * self.sequence_days
        states, _ = self.first_lstm(sequences * weights)
        states, _ = self.second_lstm(states)
        return self.output(self.compression(states[:, -1]).relu()).view(len(features), -1)
