"""The compiled run of one block of parameter sets: stretch by stretch, the objects from upstream to downstream."""

from suite.hashing import source_hash
from suite.hydro.lanes import EntryPoint, Lanes, rare_process, spread
from suite.hydro.swatplus.engine.land import land_day, start_period
from suite.hydro.swatplus.engine.model import Kind, Model, Step
from suite.hydro.swatplus.engine.processes.network import pass_aquifer, pass_channel
from suite.hydro.swatplus.engine.processes.water_bodies import pass_reservoir
from suite.hydro.swatplus.engine.state import Hru

_OWN = ("kernel", "land", "model", "releases", "rules", "state", "processes", "management")
COMPILED_PACKAGES = (
    "suite.hydro.core.simulator",
    "suite.hydro.lanes",
    "suite.hydro.equations",
    *(f"{__package__}.{name}" for name in _OWN),
)
"""All that the compiled code draws on. Its cache is keyed on their source."""


@rare_process
def run_hru(model: Model, hru: Hru, stretch_start: int, first: int, end: int) -> None:
    for index in range(first, end):
        while index == hru.next_period_day:
            start_period(model, hru)
        land_day(model, hru, index, index - stretch_start)


@rare_process
def run_water(model: Model, step: Step, stretch_start: int, first: int, end: int) -> None:
    for index in range(first, end):
        day = index - stretch_start
        outflow = step.inflow[day]
        seepage: Lanes = 0.0
        routed: Lanes = 0.0
        if step.kind == Kind.CHANNEL:
            hydrograph = step.hydrograph[day] if len(step.hydrograph) else outflow
            channel = model.channels[step.position]
            outflow, routed = pass_channel(model, channel, step.station, index, outflow, hydrograph)
        elif step.kind == Kind.AQUIFER:
            outflow, seepage = pass_aquifer(model, model.aquifers[step.position], step.station, index, outflow)
        elif step.kind == Kind.RESERVOIR:
            outflow = pass_reservoir(model, model.reservoirs[step.position], step.station, index, outflow)
        elif step.kind == Kind.RECORD:
            outflow = spread(step.record[index])
        for outlet in step.outlets:
            outlet.target[day] += outlet.surface * outflow + outlet.lateral * routed + outlet.recharge * seepage
        if len(step.result):
            step.result[index] = outflow / 86400


@rare_process
def run_step(model: Model, step: Step, stretch_start: int, first: int, end: int) -> None:
    if step.kind == Kind.HRU:
        run_hru(model, model.hrus[step.position], stretch_start, first, end)
    else:
        run_water(model, step, stretch_start, first, end)


@rare_process
def run_block(model: Model) -> None:
    """Run the model from its first day to its last."""
    for start in range(0, len(model.dates), model.stretch_days):
        if model.stop:
            return
        end = min(start + model.stretch_days, len(model.dates))
        for position in range(len(model.inflows)):
            model.inflows[position] = 0.0
        model.decays[0] = model.decays[model.stretch_days]
        for decay in model.decays:
            decay.is_of_today = False
        for step in model.steps_ahead:
            run_step(model, step, start, start, end)
        for index in range(start, end):
            for step in model.steps_in_turn:
                run_step(model, step, start, index, index + 1)


# The hash is taken with the import, so that it describes the code in memory.
CODE = EntryPoint(run_block, source_hash(*COMPILED_PACKAGES))
