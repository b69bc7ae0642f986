"""Each network's fast forms against its paper's description, written plainly with the same weights."""

import numpy as np
import pytest
import torch

from suite.precip.methods.networks.dry_days import like_commonest, once_for_alike
from suite.precip.methods.networks.lushui import AttentionCnnLstm, CnnLstm, Lstm, TwoAttentionCnnLstm
from suite.precip.methods.networks.network import checked_runs
from suite.precip.methods.networks.training import _adam, masked_loss
from suite.precip.methods.networks.transformer import Transformer


def seeded(network):
    """Return the network, with biases that are not 0, and maps of five days."""
    generator, window = torch.Generator().manual_seed(0), network.window
    network.initialise(generator)
    for parameter in network.parameters():
        parameter += 0.05 * torch.randn(parameter.shape, generator=generator)
    return network, torch.randn((5, 2, window + 2, window + 3), generator=generator)


def plain(network, sequence):
    """The Lushui paper's layers in the paper's order, on one sequence of windows."""
    pool = torch.nn.MaxPool2d(2)
    maps = pool(network.second_convolution(pool(network.first_convolution(sequence).relu())).relu())
    if isinstance(network, TwoAttentionCnnLstm):
        places = maps.flatten(2).transpose(1, 2)
        alpha = network.place_score(network.place_key(places).tanh()).softmax(1)
        states = network.second_lstm(network.first_lstm((alpha * places).sum(1))[0])[0]
        beta = network.day_score((network.day_key(states) + network.day_query(states[-1])).tanh()).softmax(0)
        return network.output((beta * states).sum(0))
    features = network.summary(maps.mean((2, 3))).relu()
    if isinstance(network, AttentionCnnLstm):
        features = features * network.attention(features).softmax(0) * len(sequence)
    state = network.second_lstm(network.first_lstm(features)[0])[0][-1]
    return network.output(network.compression(state).relu())


@pytest.mark.parametrize("design", [CnnLstm, AttentionCnnLstm, TwoAttentionCnnLstm])
@pytest.mark.parametrize(
    ("window", "padded"), [(11, False), (13, False), (15, False), (19, False), (5, True), (9, True)]
)
@torch.no_grad()
def test_the_fast_forms_equal_the_plain_network(design, window, padded):
    network, maps = seeded(design(2, window, 3, padded))
    for row, column in [(0, 0), (1, 2), (2, 3)]:
        windows = maps[..., row : row + window, column : column + window]
        expected = torch.cat([plain(network, windows[day : day + 3]) for day in range(3)])
        torch.testing.assert_close(network.read(network.encode_windows(windows[None]))[0], expected)
        if not padded:
            torch.testing.assert_close(network.read(network.encode_maps(maps)[None, :, row, column])[0], expected)


def test_a_training_step_has_the_plain_networks_gradient():
    with torch.no_grad():
        network, maps = seeded(AttentionCnnLstm(2, 15, 3))
    windows, weights = maps[:3, :, :15, :15], list(network.parameters())
    fast, expected = (
        torch.cat([part.flatten() for part in torch.autograd.grad(output.sum(), weights)])
        for output in (network.read(network.encode_windows(windows[None])), plain(network, windows))
    )
    assert (fast - expected).norm() < 1e-4 * expected.norm()


@pytest.mark.parametrize("seed", range(4))
def test_dry_days_that_are_computed_once_give_the_plain_networks_rain_and_gradient(seed):
    with torch.no_grad():
        network, _ = seeded(AttentionCnnLstm(2, 15, 3))
    generator, weights = torch.Generator().manual_seed(seed), list(network.parameters())
    windows = torch.rand((3, 14, 2, 15, 15), generator=generator)
    windows[:, :, 1] = windows[:, :1, 1].clone()  # each place has its own terrain
    windows[:, :, 0] *= torch.rand((3, 14, 1, 1), generator=generator) < 0.25
    windows[0, 5, 0], windows[0, 5, 0, 3, 4] = 0, 0.1  # one wet cell is not a dry day
    fast = network.read(network.encode_windows(windows))
    expected = torch.stack([torch.cat([plain(network, run[day : day + 3]) for day in range(12)]) for run in windows])
    torch.testing.assert_close(fast, expected)
    shares = torch.rand(fast.shape, generator=generator)
    fast, expected = (
        torch.cat([part.flatten() for part in torch.autograd.grad((shares * output).sum(), weights)])
        for output in (fast, expected)
    )
    assert (fast - expected).norm() < 1e-4 * expected.norm()


def test_a_places_dry_days_are_computed_once_and_a_day_with_the_same_total_is_not_among_them():
    dry, same_total, wet = [1.0, 2.0], [2.0, 1.0], [5.0, 2.0]
    values = torch.tensor([[dry] * 18 + [wet, wet], [wet] * 20, [dry] * 9 + [same_total] + [dry] * 10])
    counts = []
    doubled = once_for_alike(
        lambda some: counts.append(len(some)) or 2 * some, values.flatten(0, 1), like_commonest(values)
    )
    assert torch.equal(doubled, 2 * values)
    assert counts == [8]  # three days, one day and two days, rounded up


def test_the_steps_are_those_of_torchs_adam():
    ours, theirs = (torch.tensor([1.0, -2.0, 3.0], requires_grad=True) for _ in range(2))
    take_step, optimiser = _adam([ours], 0.1), torch.optim.Adam([theirs], lr=0.05, weight_decay=0.1)
    for _ in range(5):
        ours.grad, theirs.grad = ours.detach().cos(), theirs.detach().cos()
        with torch.no_grad():
            take_step(0.05)
        optimiser.step()
    torch.testing.assert_close(ours, theirs)


@pytest.mark.parametrize("days_after", [0, 1])
@torch.no_grad()
def test_the_transformer_equals_torchs_own_encoder_layers(days_after):
    network, _ = seeded(Transformer(2, 59 - days_after, days_after).eval())
    series = torch.randn((2, 62, 2), generator=torch.Generator().manual_seed(1))
    for start in range(3):
        embedded = network.embedding(series[:, start : start + 60]) + network.positions
        expected = network.output(network.second_layer(network.first_layer(embedded))[:, 59 - days_after])
        torch.testing.assert_close(network.read(series)[:, start], expected[:, 0])
    torch.testing.assert_close(network.positions[3, 32:34], torch.tensor([0.0299955, 0.99955]))  # sin, cos of 3 / 100


def test_the_layers_have_the_published_sizes():
    def size(network):
        return sum(weights.numel() for weights in network.parameters())

    def lstms(features):
        return 4 * 128 * (features + 128 + 2) + 4 * 64 * (128 + 64 + 2)

    convolutions, head = (2 * 9 + 1) * 32 + (32 * 9 + 1) * 64, 65 * 8 + 9
    assert size(Lstm(2, 1, 4)) == lstms(2) + head
    assert size(CnnLstm(2, 15, 4)) == convolutions + 65 * 32 + lstms(32) + head
    assert size(AttentionCnnLstm(2, 15, 4)) == size(CnnLstm(2, 15, 4)) + 33
    assert size(Transformer(2, 59, 0)) == 3 * 64 + 2 * (4 * 65 * 64 + 65 * 128 + 129 * 64 + 4 * 64) + 65


@pytest.mark.parametrize(
    "network",
    [Lstm(2, 1, 4), AttentionCnnLstm(2, 15, 4), TwoAttentionCnnLstm(2, 15, 4), Transformer(2, 2, 1)],
    ids=type,
)
def test_no_tensor_stays_behind_when_a_network_moves_to_another_device(network, monkeypatch):
    """torch's ``meta`` device stands in for a GPU: it too refuses a tensor that is left on the CPU."""
    monkeypatch.setattr(torch.Tensor, "unique", lambda rows, **_: (rows, rows))  # the meta device holds no values
    windows = torch.empty((3, 6, 2, network.window, network.window), device="meta")
    estimated = network.to("meta").read(network.encode_windows(windows), dropout=torch.Generator())
    assert estimated.is_meta and estimated.shape == (3, 3)


def test_a_short_record_is_checked_on_rain_but_not_on_its_largest_storms():
    depths = np.array([0, 0, 0, 9, 30, 4, 20, 0, 0, 0], float)  # by date, the checked blocks would be 1 and 7
    checked = checked_runs(np.arange(10), np.tile(depths[:, None], 24))
    assert list(depths[checked]) == [9, 0]


def test_the_loss_skips_missing_readings():
    loss = masked_loss(torch.tensor([1.0, 2, 50]), torch.tensor([0, 4, torch.nan]), alpha=0.8, scale_mm=2)
    assert loss.item() == pytest.approx(0.8 * (4 + 16) / 2 + 0.2 * (2 + 4) / 2)
