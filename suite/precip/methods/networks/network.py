"""The networks as methods: they turn sequences of satellite rain into gauge rain, and then need no gauge."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from math import ceil

import numpy as np
import pandas as pd
import torch
from numpy.lib.stride_tricks import sliding_window_view

from suite.errors import InputError
from suite.geo.grid import Cube
from suite.geo.windows import square_means
from suite.precip.gauges.network import Gauges
from suite.precip.methods.corrector import Corrector, Predictors, State, training_targets
from suite.precip.methods.finishing import finish, fit_finish, volume_factor
from suite.precip.methods.networks.dry_days import like_commonest, once_for_alike
from suite.precip.methods.networks.layers import Layers
from suite.precip.methods.networks.lushui import AttentionCnnLstm, CnnLstm, Lstm, TwoAttentionCnnLstm
from suite.precip.methods.networks.training import RUN_DAYS, estimate_runs, train
from suite.precip.methods.networks.transformer import Transformer
from suite.precip.settings import ConvolutionSettings, LstmSettings, NetworkSettings, TrainingSettings

CHECKED_SHARE = 6
"""One run of days in this many, at all stations alike, is kept out of fitting to decide when to stop."""

SHORT_RECORD_BLOCKS = 30
"""Two years of runs. In fewer, those that are checked could all be dry if they were taken by date."""

MOST_CHECKED_RUNS = 300
MOST_CALIBRATED_RUNS = 2000
SEQUENCE_DAYS_PER_BATCH = 4096
WINDOWS_PER_BATCH = 512
DAYS_PER_ENCODING = 8
TERRAIN_SCALES = {"dem": 1000.0, "slope": 10.0}
"""Metres and degrees. Fixed, since standardised terrain on a plain would only serve to recognise the stations."""


class Network(Corrector):
    """The mean of one or more networks, with their input scaling, volume factor, dry-day cut and heavy-rain map."""

    @classmethod
    def learn(cls, settings: TrainingSettings, gauges: Gauges, predictors: Predictors, seed: int) -> State:
        if settings.device != _device(settings):
            raise InputError("PyTorch finds no CUDA device.", remedy="Remove 'device: cuda' from the scenario.")
        if settings.device == "cuda":
            _add_in_fixed_order()
        mixed_precision = isinstance(settings, ConvolutionSettings) and settings.precision == "bfloat16"
        if mixed_precision and not has_bfloat16():
            remedy = "Remove 'precision: bfloat16' from the scenario."
            raise InputError("This processor has no bfloat16 arithmetic (AVX-512 BF16).", remedy=remedy)
        targets, areal = training_targets(gauges, predictors), _areal_cells(settings)
        window = settings.window_cells - areal + 1
        scale_mm = max(float(np.nanstd(targets)), 1.0)
        scaling = _fit_scaling(predictors, gauges.days, gauges.points, np.isfinite(targets), areal)
        state = {"scaling": scaling}

        # A sample is a run of days at one station. Runs without any reading are dropped.
        runs = np.pad(targets, ((0, -len(targets) % RUN_DAYS), (0, 0)), constant_values=np.nan)
        runs = runs.reshape(-1, RUN_DAYS, targets.shape[1]).transpose(0, 2, 1)
        blocks, stations = np.nonzero(np.isfinite(runs).any(axis=2))
        observed_mm = runs[blocks, stations]
        rows, columns = _window_corners(predictors, gauges.points[stations], window)
        steps, first_day = np.arange(-settings.days_before, RUN_DAYS + settings.days_after), gauges.days[0]

        def run_windows(chosen: np.ndarray) -> torch.Tensor:
            picks = blocks[chosen, None] * RUN_DAYS + steps, rows[chosen, None], columns[chosen, None]
            windows = scaled_windows(predictors, scaling, first_day, picks, (window, window), areal)
            return windows.to(settings.device)

        random = np.random.default_rng(seed)
        checked = checked_runs(blocks, observed_mm)
        fitting, checking = np.flatnonzero(~checked), random.permutation(np.flatnonzero(checked))[:MOST_CHECKED_RUNS]
        sample = random.permutation(len(blocks))[:MOST_CALIBRATED_RUNS]
        known = np.isfinite(observed_mm[sample])
        estimated, gauge_mm = np.zeros(known.sum()), observed_mm[sample][known]
        with _one_thread():
            observed = torch.from_numpy(observed_mm / scale_mm).float().to(settings.device)
            for member in range(settings.ensemble):
                network = layers_of(settings, len(scaling))
                network.mixed_precision = mixed_precision
                network = train(network, run_windows, observed, fitting, checking, scale_mm, settings, seed + member)
                outputs = estimate_runs(network, run_windows, sample).cpu().numpy()[known]
                estimated += outputs + _lift(network, outputs, gauge_mm.mean() / scale_mm)
                state |= {_key(member, name): weights.cpu().numpy() for name, weights in network.state_dict().items()}

        # The MAE term pulls towards the median, which is dry: give the gauges' volume back.
        state["output_mm"] = volume_factor(estimated, gauge_mm)
        return state | fit_finish(estimated * state["output_mm"], gauge_mm, settings)

    @cached_property
    def networks(self) -> list[Layers]:
        networks = [layers_of(self.settings, len(self.state["scaling"])) for _ in range(self.settings.ensemble)]
        for member, network in enumerate(networks):
            weights = {name: torch.tensor(self.state[_key(member, name)]) for name in network.state_dict()}
            network.to(_device(self.settings)).load_state_dict(weights)
        return networks

    def predict(self, gauges: Gauges, predictors: Predictors, days: pd.DatetimeIndex, points: np.ndarray) -> np.ndarray:
        covered = predictors.cover(days, points)
        wanted = covered.any(axis=0)
        if not wanted.any():
            return np.full(covered.shape, np.nan)
        estimated = np.zeros(covered.shape)
        with _one_thread(), torch.no_grad():
            for network in self.networks:
                places = ceil(SEQUENCE_DAYS_PER_BATCH / network.sequence_days / len(days))
                batches = self._encode(network, predictors, days, points[wanted]).split(places)
                estimated[:, wanted] += torch.cat([network.read(batch) for batch in batches]).cpu().numpy().T
        return np.where(covered, finish(estimated * self.state["output_mm"], self.state, self.settings), np.nan)

    def _encode(
        self, network: Layers, predictors: Predictors, days: pd.DatetimeIndex, points: np.ndarray
    ) -> torch.Tensor:
        """Return (place, day, feature): window by window for scattered places, by whole maps for dense ones."""
        window, device = network.window, _device(self.settings)
        channels = partial(
            scaled_windows, predictors, self.state["scaling"], days[0], areal=_areal_cells(self.settings)
        )
        steps = np.arange(-self.settings.days_before, len(days) + self.settings.days_after)
        rows, columns = _window_corners(predictors, points, window)
        around = np.ptp(rows) + window, np.ptp(columns) + window
        if len(rows) * network.window_cost_in_cells < np.prod(around):
            groups = np.array_split(np.arange(len(rows)), ceil(len(rows) / ceil(WINDOWS_PER_BATCH / len(steps))))
            windows = (channels((steps, rows[each, None], columns[each, None]), (window, window)) for each in groups)
            return torch.cat([network.encode_windows(group.to(device)) for group in windows])
        maps = channels((steps, rows.min(), columns.min()), around).to(device)

        def encode(maps: torch.Tensor) -> torch.Tensor:
            parts = (network.encode_maps(part) for part in maps.split(DAYS_PER_ENCODING))
            return torch.cat([part[:, rows - rows.min(), columns - columns.min()] for part in parts])

        return once_for_alike(encode, maps, like_commonest(maps.flatten(1)[None]))[0].transpose(0, 1)


def checked_runs(blocks: np.ndarray, observed_mm: np.ndarray) -> np.ndarray:
    """Mark the runs (run, day) of every sixth block of days: by date, or in a short record by how stormy it is."""
    dated = np.unique(blocks, return_inverse=True)[1]
    if dated.max() >= SHORT_RECORD_BLOCKS:
        return dated % CHECKED_SHARE == 1
    storminess = np.bincount(dated, np.nanmean(observed_mm**2, axis=1)) / np.bincount(dated)
    ranks = np.argsort(np.argsort(-storminess, kind="stable"))
    return ranks[dated] % CHECKED_SHARE == 2  # the two stormiest stay to be learned from


def _lift(network: Layers, outputs: np.ndarray, observed_mean: float) -> float:
    """Raise a network that stopped with its outputs mostly below 0, which no factor can mend. Return by how much."""
    if np.maximum(outputs, 0).mean() >= observed_mean / 2:
        return 0.0
    shortfall = float(observed_mean - outputs.mean())
    network.get_parameter("output.bias").data += shortfall
    return shortfall


def has_bfloat16() -> bool:
    """Tell whether the processor has bfloat16 arithmetic of its own. Older releases of torch cannot say."""
    capabilities: dict = getattr(torch.cpu, "get_capabilities", dict)()
    return bool(capabilities.get("avx512_bf16")) and torch.backends.mkldnn.is_available()


def layers_of(settings: TrainingSettings, channels: int) -> Layers:
    """Return the untrained network that the settings name."""
    days = settings.days_before + 1 + settings.days_after
    if isinstance(settings, NetworkSettings):
        design = AttentionCnnLstm if settings.attention == "layers" else TwoAttentionCnnLstm
        return design(channels, settings.window, days, settings.padded)
    if isinstance(settings, ConvolutionSettings):
        return CnnLstm(channels, settings.window, days, settings.padded)
    return Lstm(channels, 1, days) if settings.method == "lstm" else Transformer(channels, *settings.context_days)


def _areal_cells(settings: TrainingSettings) -> int:
    """The LSTM has no layer for a window, so each product's mean over that many cells a side is one more channel."""
    return settings.window if isinstance(settings, LstmSettings) else 1


def _key(member: int, name: str) -> str:
    return f"layers{member or ''}.{name}"


def _device(settings: TrainingSettings) -> str:
    """A model that was trained on a GPU still runs where there is none."""
    return "cuda" if settings.device == "cuda" and torch.cuda.is_available() else "cpu"


def _add_in_fixed_order() -> None:
    """Make a seed repeat on a GPU. The settings stay on, because other folds still train in other threads."""
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    torch.use_deterministic_algorithms(True, warn_only=True)
    torch.backends.cuda.enable_mem_efficient_sdp(False)  # which would only warn


def _daily_cubes(predictors: Predictors) -> list[Cube]:
    return [*predictors.rain, *([predictors.evaporation] if predictors.evaporation else [])]


def _fit_scaling(
    predictors: Predictors, days: pd.DatetimeIndex, points: np.ndarray, known: np.ndarray, areal: int
) -> np.ndarray:
    """Return each channel's (centre, scale), from the training station-days alone."""
    roots = [np.sqrt(cube.at(days, points)[known]) for cube in _daily_cubes(predictors)]
    scaling = [(np.nanmean(values), max(np.nanstd(values), 0.1)) for values in roots]
    rows, columns, _ = predictors.grid.locate(points[known.any(axis=0)])
    scaling += [(layer[rows, columns].mean(), TERRAIN_SCALES[name]) for name, layer in predictors.terrain.items()]
    scaling += scaling[: len(predictors.rain)] if areal > 1 else []
    return np.array(scaling, np.float32)


def scaled_windows(
    predictors: Predictors,
    scaling: np.ndarray,
    origin: pd.Timestamp,
    picks: tuple,
    shape: tuple[int, int],
    areal: int = 1,
) -> torch.Tensor:
    """Cut scaled inputs (..., channel, row, column) out of the predictors. Gaps take the training mean.

    ``picks`` broadcast together: days counted from ``origin``, and the first rows and columns of boxes of ``shape``.
    With ``areal`` above 1, the last channels are each product's mean over the square of that side around each cell.
    """
    steps, rows, columns = picks

    def cut(cube: Cube, margin: int) -> np.ndarray:
        days = steps + (origin - cube.days[0]).days
        recorded = np.clip(days, 0, len(cube.days) - 1)
        views = sliding_window_view(cube.values, (1, *(side + 2 * margin for side in shape)))
        boxes = views[recorded, rows - margin, columns - margin, 0]
        boxes[np.broadcast_to(days != recorded, boxes.shape[:-2])] = np.nan
        return boxes

    layers = [np.sqrt(cut(cube, 0)) for cube in _daily_cubes(predictors)]
    layers += [sliding_window_view(layer, shape)[rows, columns] for layer in predictors.terrain.values()]
    layers += [np.sqrt(square_means(cut(cube, areal // 2), areal)) for cube in predictors.rain if areal > 1]
    windows = np.empty((*layers[0].shape, len(layers)), np.float32)
    for channel, (layer, (centre, scale)) in enumerate(zip(layers, scaling, strict=True)):
        windows[..., channel] = (layer - centre) / scale  # terrain is scaled once for all of a run's days
    return torch.from_numpy(windows).nan_to_num_().movedim(-1, -3)


def _window_corners(predictors: Predictors, points: np.ndarray, window: int) -> tuple[np.ndarray, np.ndarray]:
    rows, columns, _ = predictors.grid.locate(points)
    return rows - window // 2, columns - window // 2


@contextmanager
def _one_thread() -> Iterator[None]:
    """Folds run side by side, and sums split over threads would round differently from machine to machine."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
