"""The batch loop, with a kernel that is no model: its flow is the parameter's value."""

import subprocess
import threading
import time
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from suite.hydro import OK, collect
from suite.hydro.core.kernel import Parts, ReadyBlock
from suite.hydro.core.simulator import NO_FLOW
from suite.hydro.lanes import lane_count
from suite.hydro.running.embedded import EmbeddedEngine

DAYS = pd.date_range("2001-01-01", periods=3, name="time")


class EchoCode:
    """Stands for machine code. It calls ``run`` with the block's values and its stop flag."""

    def __init__(self, run):
        self.run, self.blocks, self.widths, self.parts = run, {}, set(), 0

    def load(self, on_compiling):
        if lane_count.get() not in self.widths:
            self.widths.add(lane_count.get())
            on_compiling()

    def set_up_block(self, weather, reaches, balance, sets):
        values = sets["x"].to_numpy("f4")
        assert len(values) in (4, 8)
        if values[0] < 0:
            return "negative"
        flow, model = np.tile(values, (1, len(DAYS), 1)), np.zeros(1, [("stop", bool)])
        state = SimpleNamespace(model=model, flow=flow, balance=-flow, stayed_finite=lambda: np.isfinite(values))
        self.blocks[model.ctypes.data] = values, model["stop"]
        return ReadyBlock(state, pd.DataFrame, lambda: [(values == 5, "five")], self.divide)

    def divide(self, most_parts, most_bytes):
        models = [np.zeros(1, [("stop", bool)]) for _ in range(min(self.parts, most_parts))]
        self.blocks |= {model.ctypes.data: ([0], model["stop"]) for model in models}
        return Parts(models)

    def __call__(self, address):
        self.run(*self.blocks[address])


def engine_with(run=lambda values, stop: None, prepare_weather=lambda forcing: None, wide_lanes=4, hrus=10**7):
    code = EchoCode(run)
    kernel = SimpleNamespace(
        lanes=4,
        wide_lanes=wide_lanes,
        block_bytes=1,
        balance_terms=["rain"],
        code=code,
        prepare_weather=prepare_weather,
        groups=lambda sets: [range(0, len(sets), 2), range(1, len(sets), 2)],
        set_up=lambda names: code.set_up_block,
    )
    model = SimpleNamespace(name="echo")
    basin = {"days": DAYS, "reaches": (7,), "outlet": 7, "hrus": range(hrus)}
    project = SimpleNamespace(model=model, engine_revision=None, revision="1", kernel=lambda: kernel, **basin)
    return EmbeddedEngine(project, workers=2)


def test_any_kernel_gets_full_blocks_and_each_set_its_own_result():
    sets = pd.DataFrame({"x": np.arange(11.0)}, list("abcdefghijk"))
    result = collect(engine_with().simulate(None, sets, balance=True), sets.index)
    expected = sets["x"].mask(sets["x"].isin([0, 5]))
    np.testing.assert_array_equal(result["flow"].sel(reach=7, time=DAYS[-1]), expected)
    np.testing.assert_array_equal(result["balance"].sel(term="rain", time=DAYS[0]), -expected)
    assert result["status"].to_numpy().tolist() == [NO_FLOW] + [OK] * 4 + ["five"] + [OK] * 5
    assert not result["transient"].any()


@pytest.mark.parametrize(
    ("in_each_group", "expected"), [(7, [4] * 4), (27, [4] * 6 + [8] * 4), (28, [4] * 6 + [8] * 4), (29, [8] * 8)]
)
def test_blocks_are_wide_only_while_both_workers_get_one_that_is_over_half_full(in_each_group, expected):
    widths, sets = [], pd.DataFrame({"x": 6.0 + np.arange(2 * in_each_group)})
    blocks = list(engine_with(lambda values, stop: widths.append(len(values)), wide_lanes=8).simulate(None, sets))
    assert sorted(widths) == expected
    np.testing.assert_array_equal(collect(blocks, sets.index)["flow"][:, 0, 0], sets["x"])


@pytest.mark.parametrize(("hrus", "sizes"), [(10**7, [4] * 136), (1, [256, 256, 32])])
def test_slow_blocks_are_passed_on_at_once_and_quick_ones_together(hrus, sizes):
    sets = pd.DataFrame({"x": np.arange(6.0, 550)})
    blocks = list(engine_with(hrus=hrus).simulate(None, sets))
    assert [block.sizes["set"] for block in blocks] == sizes
    np.testing.assert_array_equal(collect(blocks, sets.index)["flow"][:, 0, 0], sets["x"])


def test_a_block_with_a_worker_to_spare_runs_its_parts_side_by_side_and_then_the_rest():
    both, order = threading.Barrier(2, timeout=60), []

    def run(values, stop):
        if len(values) == 1:
            both.wait()
        order.append("part" if len(values) == 1 else "rest")

    engine = engine_with(run)
    engine.kernel.code.parts = 2
    list(engine.simulate(None, pd.DataFrame({"x": [1.0]})))
    assert order == ["part", "part", "rest"]
    order.clear()
    list(engine.simulate(None, pd.DataFrame({"x": [1.0, 2.0]})))
    assert order == ["rest", "rest"]


def test_the_compilation_for_wide_blocks_is_told_once(caplog):
    list(engine_with(wide_lanes=8).simulate(None, pd.DataFrame({"x": np.arange(6.0, 60)})))
    assert caplog.messages == ["Compiling the engine for large batches, only this once."]


def test_if_the_code_for_wide_blocks_cannot_be_compiled_ordinary_blocks_run(caplog):
    def load(on_compiling):
        if lane_count.get() == 8:
            raise subprocess.CalledProcessError(-9, ["python"])

    widths, sets = [], pd.DataFrame({"x": np.arange(6.0, 60)})
    engine = engine_with(lambda values, stop: widths.append(len(values)), wide_lanes=8)
    engine.kernel.code.load = load
    for _ in range(2):
        np.testing.assert_array_equal(collect(engine.simulate(None, sets), sets.index)["flow"][:, 0, 0], sets["x"])
    assert set(widths) == {4} and len(caplog.messages) == 1 and "exit status -9" in caplog.text


def test_a_block_that_cannot_be_set_up_fails_alone():
    sets = pd.DataFrame({"x": [1.0, -1.0]})
    result = collect(engine_with().simulate(None, sets, balance=True), sets.index)
    assert result["status"].to_numpy().tolist() == [OK, "negative"]
    np.testing.assert_array_equal(result["flow"][:, 0, 0], [1, np.nan])


def test_the_weather_is_prepared_once_for_calls_with_the_same_forcing():
    prepared = []
    engine = engine_with(prepare_weather=prepared.append)
    for _ in range(2):
        list(engine.simulate(None, pd.DataFrame({"x": [1.0]})))
    assert prepared == [None]


def test_leaving_the_loop_stops_the_blocks_under_way():
    started, flags = threading.Event(), []

    def run(values, stop):
        if values[0] == 0:
            started.wait()
        else:
            flags.append(stop)
            started.set()
            deadline = time.monotonic() + 60
            while not stop and time.monotonic() < deadline:
                time.sleep(0.001)

    blocks = engine_with(run).simulate(None, pd.DataFrame({"x": [0.0, 1.0]}))
    next(blocks)
    blocks.close()
    assert flags == [True]
