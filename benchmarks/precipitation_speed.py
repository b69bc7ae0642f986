"""Speed and memory of the precipitation methods, on synthetic rain.

    python -m benchmarks.precipitation_speed network         the A-CNN-LSTM against plain PyTorch, side by side
    python -m benchmarks.precipitation_speed memory METHOD   200 gauges, 20 years and a 100 × 100 grid (needs Linux)
    python -m benchmarks.precipitation_speed gpu METHOD DATA  a network on the processor and on a GPU

DATA holds gauges.csv, stations.csv, chirps.nc and dem.tif of Santa Lucía. Times are CPU seconds, but those of `gpu`
are by the clock.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from copy import deepcopy
from pathlib import Path

import numpy as np
import pandas as pd
import torch
import xarray as xr
import yaml
from scipy.ndimage import gaussian_filter
from torch import nn

import suite
from suite.geo.grid import Cube, Grid
from suite.precip import NetworkSettings
from suite.precip.methods.corrector import Predictors
from suite.precip.methods.networks.network import Network, has_bfloat16, layers_of, scaled_windows
from suite.precip.methods.networks.training import RUN_DAYS, masked_loss

SETTINGS = NetworkSettings(products="SYNTHETIC", heavy_rain=0)
RUNS_PER_BATCH = SETTINGS.batch_size // RUN_DAYS
SEQUENCE_DAYS = SETTINGS.days_before + 1 + SETTINGS.days_after
STEPS = 4


def synthetic_rain(days, side):
    random = np.random.default_rng(0)
    storms = gaussian_filter(random.standard_normal((days, side, side), np.float32), (0, 6, 6))
    return np.maximum(15 * (storms / storms.std() - 0.5), 0)


def plain(network, sequences):
    """The paper's layers in its order, on (sample, day, channel, row, column): every window is encoded afresh."""
    first, second, pool = network.first_convolution, network.second_convolution, nn.MaxPool2d(2)
    maps = pool(second(pool(first(sequences.flatten(0, 1)).relu())).relu())
    features = network.summary(maps.mean((2, 3))).relu().unflatten(0, sequences.shape[:2])
    weighted = features * network.attention(features).softmax(1) * SEQUENCE_DAYS
    states = network.second_lstm(network.first_lstm(weighted)[0])[0]
    return network.output(network.compression(states[:, -1]).relu())[:, 0]


def compare(label, count, slow, fast, repeats):
    """Time the two in turn, so that a busy machine slows both alike, and keep each one's least time."""
    times, results = np.empty((repeats, 2)), [None, None]
    for repeat, side in np.ndindex(times.shape):
        start = time.process_time()
        results[side] = (slow, fast)[side]()
        times[repeat, side] = time.process_time() - start
    (slow_s, fast_s), (expected, result) = times.min(axis=0), results
    print(
        f"{label}: plain {slow_s / count * 1e6:.0f} µs, swatsuite {fast_s / count * 1e6:.1f} µs, "
        f"{slow_s / fast_s:.1f} times as fast; largest difference {np.abs(result - expected).max():.1e}"
    )


def network():
    torch.set_num_threads(1)
    side, window, days = 54, SETTINGS.window, pd.date_range("2001-01-01", periods=100)
    grid, random = Grid(0, 0, 0.05, 0.05, side, side), np.random.default_rng(1)
    rain, evaporation = (Cube(grid, days, part) for part in np.split(synthetic_rain(2 * len(days), side), 2))
    predictors = Predictors(grid, [rain], [rain], evaporation, {"dem": random.uniform(0, 900, grid.shape)})
    scaling = np.array([[1, 2], [1, 2], [450, 1000]], np.float32)
    layers = layers_of(SETTINGS, len(scaling))
    layers.initialise(torch.Generator().manual_seed(0))

    def windows(*picks):
        return scaled_windows(predictors, scaling, days[0], picks, (window, window))

    # Both versions take the same steps on the same samples, from windows that are already cut.
    steps = np.arange(RUN_DAYS + SEQUENCE_DAYS - 1)
    runs = windows(
        steps + random.integers(50, size=(RUNS_PER_BATCH, 1)), *random.integers(30, size=(2, RUNS_PER_BATCH, 1))
    )
    samples = runs.unfold(1, SEQUENCE_DAYS, 1).movedim(-1, 2).flatten(0, 1).contiguous()
    observed = torch.from_numpy(random.gamma(0.3, 2, len(samples))).float()

    def training(estimate, mixed_precision=False, **options):
        copy = deepcopy(layers)
        copy.mixed_precision = mixed_precision
        optimiser = torch.optim.Adam(copy.parameters(), 1e-4, **options)

        def take_steps():
            for _ in range(STEPS):
                estimated = estimate(copy).flatten()
                optimiser.zero_grad()
                masked_loss(estimated, observed, SETTINGS.alpha, 1).backward()
                optimiser.step()
            return estimated.detach().numpy()

        return take_steps

    precisions = {"Training": False, "Training with bfloat16": True} if has_bfloat16() else {"Training": False}
    for label, mixed_precision in precisions.items():
        slow = training(lambda copy: plain(copy, samples))
        fast = training(lambda copy: copy.read(copy.encode_windows(runs)), mixed_precision, fused=True)
        compare(f"{label}, per sample", STEPS * len(samples), slow, fast, repeats=20)

    layers.output.bias.data += 5  # so that no output is cut off as dry
    state = {"scaling": scaling, "output_mm": np.array(1.0), "cut": np.zeros(2)}
    state |= {f"layers.{name}": weights.numpy() for name, weights in layers.state_dict().items()}
    inner, mapped = side - window + 1, np.arange(10, 42)
    centres = Grid(window // 2 * 0.05, window // 2 * 0.05, 0.05, 0.05, inner, inner).centres
    around = mapped[:, None] + np.arange(-SETTINGS.days_before, SETTINGS.days_after + 1)

    @torch.no_grad()
    def cell_by_cell():
        return np.transpose([plain(layers, windows(around, *cell).contiguous()) for cell in np.ndindex(inner, inner)])

    model = Network(SETTINGS, state, 0.05, predictors.names)
    label, count = f"Filling {inner} × {inner} cells, per cell-day", len(mapped) * len(centres)
    compare(label, count, cell_by_cell, lambda: model.predict(None, predictors, days[mapped], centres), repeats=2)


def memory(method):
    import resource

    days, axis = pd.date_range("2001-01-01", "2020-12-31", name="time"), np.arange(116) * 0.05 + 9.625
    rain, random = synthetic_rain(len(days), len(axis)), np.random.default_rng(1)
    rows, columns = np.vstack([[8, 8], [107, 107], random.integers(8, 108, (198, 2))]).T
    readings = (rain[:, rows, columns] * random.gamma(4, 0.25, (len(days), len(rows)))).round(1)
    readings[random.random(readings.shape) < 0.05] = np.nan
    ids = [f"S{number}" for number in range(len(rows))]
    study = {
        "synthetic": True,
        "periods": {"calibration": [2001, 2014], "validation": [2015, 2020]},
        "gauges": {"precipitation": "gauges.csv", "stations": "stations.csv"},
        "products": {"SYNTHETIC": "product.nc"},
        "scenarios": {"X": {"method": method, "products": ["SYNTHETIC"]}},
    }
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        xr.DataArray(rain, {"time": days, "lat": axis, "lon": axis}, name="precip", attrs={"units": "mm"}).to_netcdf(
            folder / "product.nc"
        )
        pd.DataFrame(readings, days.rename("date"), ids).to_csv(folder / "gauges.csv")
        pd.DataFrame({"id": ids, "lat": axis[rows], "lon": axis[columns]}).to_csv(folder / "stations.csv", index=False)
        (folder / "study.yaml").write_text(yaml.safe_dump(study))
        code = "import sys, suite; suite.correct_study(sys.argv[1], workers=2)"
        subprocess.run([sys.executable, "-c", code, folder / "study.yaml"], check=True)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{method}: {used.ru_maxrss / 2**20:.2f} GB, {used.ru_utime + used.ru_stime:.0f} CPU s, on two workers")


def gpu(method, data):
    study = {
        "periods": {"calibration": [2002, 2007], "validation": [2008, 2011]},
        "gauges": {"precipitation": data / "gauges.csv", "stations": data / "stations.csv"},
        "products": {"CHIRPS": data / "chirps.nc"},
        "predictors": {"dem": data / "dem.tif"},
    }
    for device, workers in (("cuda", 1), ("cuda", 2), ("cuda", 6), ("cpu", 2), ("cpu", 6)):
        scenarios = {"X": {"method": method, "products": ["CHIRPS"], "device": device}}
        with tempfile.TemporaryDirectory() as folder:
            start = time.perf_counter()
            suite.correct_study(study | {"scenarios": scenarios}, folder, workers=workers)
            seconds = time.perf_counter() - start
            [rmse] = suite.open_run(folder).table_or_empty("precipitation", scenario="X", period="validation")["rmse"]
        print(f"{method}, {device}, {workers} workers: {seconds:.1f} s, held-out RMSE {rmse:.4f} mm", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("task", choices=["network", "memory", "gpu"])
    parser.add_argument("method", nargs="?", default="merge")
    parser.add_argument("data", nargs="?", type=Path)
    arguments = parser.parse_args()
    if arguments.task == "network":
        network()
    elif arguments.task == "memory":
        memory(arguments.method)
    else:
        gpu(arguments.method, arguments.data)
