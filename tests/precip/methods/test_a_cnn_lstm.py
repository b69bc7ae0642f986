import pytest
import torch

from suite.precip.methods.a_cnn_lstm import AttentionCnnLstm
from suite.precip.methods.training import masked_loss


def seeded(window):
    network, generator = AttentionCnnLstm(2, window, sequence_days=3), torch.Generator().manual_seed(0)
    network.initialise(generator)
    return network, torch.randn((5, 2, window + 2, window + 3), generator=generator)


def plain(network, sequence):
    """The paper's layers in the paper's order, on one sequence of windows."""
    pool = torch.nn.MaxPool2d(2)
    maps = pool(network.second_convolution(pool(network.first_convolution(sequence).relu())).relu())
    features = network.summary(maps.mean((2, 3))).relu()
    weighted = features * network.attention(features).softmax(0) * len(sequence)
    state = network.second_lstm(network.first_lstm(weighted)[0])[0][-1]
    return network.output(network.compression(state).relu())


@pytest.mark.parametrize("window", [11, 13, 15, 19])
@torch.no_grad()
def test_both_fast_forms_equal_the_plain_network(window):
    network, maps = seeded(window)
    whole = network.encode_maps(maps)
    assert whole.shape == (5, 3, 4, 32)
    for row, column in [(0, 0), (1, 2), (2, 3)]:
        windows = maps[..., row : row + window, column : column + window]
        expected = torch.cat([plain(network, windows[day : day + 3]) for day in range(3)])
        torch.testing.assert_close(network.read(network.encode_windows(windows[None]))[0], expected)
        torch.testing.assert_close(network.read(whole[None, :, row, column])[0], expected)


def test_the_layers_have_the_published_sizes():
    convolutions = (2 * 9 + 1) * 32 + (32 * 9 + 1) * 64
    lstms = 4 * 128 * (32 + 128 + 2) + 4 * 64 * (128 + 64 + 2)
    dense = 65 * 32 + 33 + 65 * 8 + 9
    assert sum(weights.numel() for weights in seeded(15)[0].parameters()) == convolutions + lstms + dense


def test_the_loss_skips_missing_readings():
    loss = masked_loss(torch.tensor([1.0, 2, 50]), torch.tensor([0, 4, torch.nan]), alpha=0.8, scale_mm=2)
    assert loss.item() == pytest.approx(0.8 * (4 + 16) / 2 + 0.2 * (2 + 4) / 2)
