import re
from pathlib import Path

import numpy as np
import pytest

from suite.hashing import sha256_of, source_hash
from suite.hydro.lanes import (
    LANES,
    EntryPoint,
    Lanes,
    Link,
    Span,
    Struct,
    exp,
    first,
    gather,
    log,
    maximum,
    optional_process,
    rare_process,
)
from suite.hydro.lanes.lowering.program import optimised_module
from suite.hydro.lanes.structs import addresses, allocate, point
from suite.hydro.lanes.target import target_machine
from suite.hydro.swat2012.engine.model import Model
from suite.hydro.swat2012.engine.processes.soil_temperature import update_soil_temperature
from suite.hydro.swat2012.engine.processes.soil_water import percolate
from suite.hydro.swat2012.engine.state import Aquifer


class Sample(Struct):
    x: Lanes
    exponential: Lanes
    logarithm: Lanes
    floored: Lanes


class Fixture(Struct):
    indices: Lanes
    first_large: int
    samples: Span[Sample]
    links: Span[Link[Sample]]
    table: Span[float]


@rare_process
def run_fixture(fixture: Fixture):
    for sample in fixture.samples:
        sample.exponential, sample.logarithm = exp(sample.x), log(sample.x)
    for sample in fixture.links:
        sample.floored = maximum(sample.x, 0)
    fixture.first_large = first(fixture.indices > 4, fixture.indices)
    fixture.indices = gather(fixture.table, fixture.indices)


RUN_FIXTURE = EntryPoint(run_fixture, source_hash("suite.hydro.lanes") + sha256_of(Path(__file__)))


def evaluate(x):
    fixture, samples = allocate(Fixture, 1), allocate(Sample, len(x) // LANES)
    links, table = addresses(samples, np.arange(len(samples))), np.arange(100, 200, dtype="f4")
    samples["x"], fixture["indices"] = np.reshape(x, (-1, LANES)), 3 * np.arange(LANES)
    for name, items in {"samples": samples, "links": links, "table": table}.items():
        point(fixture[name], items)
    RUN_FIXTURE(int(addresses(fixture)))
    return fixture[0], samples


def test_exp_is_accurate_and_exact_at_zero():
    _, samples = evaluate(np.append(np.linspace(-20, 20, 100 * LANES - 1), 0))
    np.testing.assert_allclose(samples["exponential"], np.exp(samples["x"].astype(float)), rtol=1e-6)
    assert samples["exponential"][-1, -1] == 1


def test_log_is_accurate_and_exact_at_one():
    _, samples = evaluate(np.append(np.geomspace(1e-12, 1e12, 100 * LANES - 1), 1))
    np.testing.assert_allclose(samples["logarithm"], np.log(samples["x"].astype(float)), rtol=2e-7, atol=4e-7)
    assert samples["logarithm"][-1, -1] == 0


def test_a_limit_does_not_hide_nan():
    _, samples = evaluate([np.nan, -1.0] * (LANES // 2))
    np.testing.assert_array_equal(samples["floored"][0, :2], [np.nan, 0])


def test_lanes_pick_their_own_items():
    fixture, _ = evaluate(np.ones(LANES))
    assert fixture["first_large"] == 6 and list(fixture["indices"]) == list(100 + 3 * np.arange(LANES))


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    return tmp_path


def test_two_structs_of_one_name_in_different_modules_keep_their_own_fields(own_cache):
    other = type("Aquifer", (Struct,), {"__module__": "another_engine", "__annotations__": {"recharge": Lanes}})

    class Both(Struct):
        own: Link[Aquifer]
        foreign: Link[other]

    @rare_process
    def recharge(both: Both):
        both.own.recharge = 1.0
        both.foreign.recharge = 2.0

    both, own, others = allocate(Both, 1), allocate(Aquifer, 1), allocate(other, 12)  # room for a wrong offset
    both["own"], both["foreign"] = addresses(own), addresses(others)
    EntryPoint(recharge, "")(int(addresses(both)))
    assert (own["recharge"][0, 0], others["recharge"][0, 0]) == (1, 2)


def test_hot_loops_are_vector_instructions_without_calls():
    @rare_process
    def hot(model: Model):
        hru, day = model.spare_hru, model.days[0]
        update_soil_temperature(hru, day, hru.soil_albedo, 10.0)
        percolate(model, hru, day.rain)

    assembly = target_machine().emit_assembly(optimised_module(hot))
    packed, scalar = (
        re.findall(r"(?:mul|div|fn?m(?:add|sub)\d+)ps|f(?:mul|div|mla)\S*\s+v\d+", assembly),
        re.findall(r"(?:mul|div)ss", assembly),
    )
    assert len(packed) >= 20 and not scalar and not re.search(r"\b_?(expf?|logf?|powf?)\b", assembly)


def answer(number, key):
    """Run a function that writes a number, as the same function would after an edit in another file."""

    @rare_process
    def write_answer(fixture: Fixture):
        fixture.first_large = number

    fixture = allocate(Fixture, 1)
    EntryPoint(write_answer, key)(int(addresses(fixture)))
    return fixture["first_large"][0]


def test_a_new_key_compiles_again_and_an_old_one_does_not(own_cache):
    assert [answer(1, "old"), answer(2, "old"), answer(2, "new")] == [1, 1, 2]


def test_only_an_extended_entry_point_runs_an_optional_process(own_cache):
    @optional_process
    def add_ten(fixture: Fixture):
        fixture.first_large += 10

    @rare_process
    def count(fixture: Fixture):
        fixture.first_large += 1
        add_ten(fixture)

    fixtures = allocate(Fixture, 3)
    for at, extended in enumerate((False, True, False)):
        EntryPoint(count, "", extended)(int(addresses(fixtures, at)))
    assert fixtures["first_large"].tolist() == [1, 11, 1]


def test_damaged_machine_code_is_compiled_again(own_cache):
    answer(1, "key")
    (stored,) = own_cache.iterdir()
    stored.write_bytes(stored.read_bytes()[:-100])
    assert [answer(2, "key"), answer(3, "key")] == [2, 2]


def test_code_runs_where_it_cannot_be_kept(own_cache, monkeypatch):
    (own_cache / "file").touch()
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(own_cache / "file" / "folder"))
    assert [answer(1, "key"), answer(2, "key")] == [1, 2]


def test_an_exception_in_compiled_code_reaches_python(own_cache):
    @rare_process
    def step_by_zero(fixture: Fixture):
        for number in range(0, 3, fixture.first_large):
            fixture.indices = number

    fixture = allocate(Fixture, 1)
    with pytest.raises(RuntimeError, match="step_by_zero"):
        EntryPoint(step_by_zero, "")(int(addresses(fixture)))
