"""Train a network on runs of consecutive days at stations."""

from collections.abc import Callable
from copy import deepcopy
from math import ceil
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.optim.adam import adam

from suite.precip.methods.networks.layers import Layers
from suite.precip.settings import TrainingSettings

RUN_DAYS = 24
RUNS_PER_ESTIMATE = 24
LEAST_CHECKS, MOST_CHECKS = 3, 12
FITTED_RUNS_PER_CHECKED_RUN = 3
"""Checks are spaced so that they take about a tenth of the training's time."""

PATIENCE = 4
L2_PENALTY = 1e-4

Windows = Callable[[np.ndarray], Tensor]
"""Gives (run, day, channel, row, column) for runs by number, with the days of context on both sides."""


def masked_loss(estimated: Tensor, observed: Tensor, alpha: float, scale_mm: float) -> Tensor:
    """Return α MSE + (1 - α) MAE in mm, over the observed values, from rain in units of ``scale_mm``."""
    known = observed.isfinite()
    errors_mm = (estimated[known] - observed[known]) * scale_mm
    return alpha * errors_mm.square().mean() + (1 - alpha) * errors_mm.abs().mean()


@torch.no_grad()
def estimate_runs(network: Layers, windows: Windows, runs: np.ndarray) -> Tensor:
    batches = np.array_split(runs, ceil(len(runs) / RUNS_PER_ESTIMATE))
    return torch.cat([network.read(network.encode_windows(windows(batch))) for batch in batches])


def _adam(weights: list[Tensor], penalty: float) -> Callable[[float], None]:
    """Return one step of Adam at a given learning rate. The class Adam would import all of PyTorch's compiler."""
    means, squares = ([torch.zeros_like(each) for each in weights] for _ in range(2))
    counts = [each.new_zeros(()) for each in weights]

    def take_step(rate: float) -> None:
        gradients: list[Any] = [each.grad for each in weights]
        usual: dict[str, Any] = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "amsgrad": False, "maximize": False}
        adam(weights, gradients, means, squares, [], counts, fused=True, lr=rate, weight_decay=penalty, **usual)

    return take_step


def train(
    network: Layers,
    windows: Windows,
    observed: Tensor,
    fitting: np.ndarray,
    checking: np.ndarray,
    scale_mm: float,
    settings: TrainingSettings,
    seed: int,
) -> Layers:
    """Fit the runs ``fitting`` of ``observed`` (run, day), and return the network that did best on ``checking``.

    What is checked and returned is a moving average of the weights, which is far steadier than any one step's.
    """
    random, generator = np.random.default_rng(seed), torch.Generator().manual_seed(seed)
    network.initialise(generator)
    if observed.is_cuda:
        network, generator = network.to(observed.device), torch.Generator(observed.device).manual_seed(seed)
    run_count = min(settings.epochs * len(fitting), settings.sample_budget // RUN_DAYS)
    order = np.concatenate([random.permutation(fitting) for _ in range(ceil(run_count / len(fitting)))])[:run_count]
    batches = np.array_split(order, ceil(run_count / (settings.batch_size // RUN_DAYS)))
    penalised = network.penalised()
    others: list[Tensor] = [each for each in network.parameters() if all(each is not other for other in penalised)]
    optimisers = _adam(penalised, L2_PENALTY), _adam(others, 0.0)
    average, best_loss, setbacks = deepcopy(network), np.inf, 0
    average.to(observed.device)  # packs a copied LSTM's weights again, as cuDNN wants them
    best, parameters, means = deepcopy(average.state_dict()), list(network.parameters()), list(average.parameters())
    checks = np.clip(run_count // max(FITTED_RUNS_PER_CHECKED_RUN * len(checking), 1), LEAST_CHECKS, MOST_CHECKS)
    for step, batch in enumerate(batches, 1):
        warm_up, decay = min(1, 20 * step / len(batches)), (1 + np.cos(np.pi * (step - 1) / len(batches))) / 2
        estimated = network.read(network.encode_windows(windows(batch)), dropout=generator)
        network.zero_grad()
        (masked_loss(estimated, observed[batch], settings.alpha, scale_mm) / scale_mm**2).backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        with torch.no_grad():
            for take_step in optimisers:
                take_step(settings.learning_rate * warm_up * float(decay))
            for mean, parameter in zip(means, parameters, strict=True):
                mean.lerp_(parameter, min(1.0, 5 / step))
        if step % ceil(len(batches) / checks) == 0 or step == len(batches):
            estimated = estimate_runs(average, windows, checking)
            loss = float(masked_loss(estimated, observed[checking], settings.alpha, scale_mm))
            setbacks += 1
            if loss < best_loss:
                best, best_loss, setbacks = deepcopy(average.state_dict()), loss, 0
            if setbacks == PATIENCE:
                break
    average.load_state_dict(best)
    return average
