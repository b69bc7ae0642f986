"""What only a sub-daily run needs of its subbasins."""

import numpy as np

from suite.hydro.equations.runoff import concentration_hours, unit_hydrograph
from suite.hydro.lanes import Lanes
from suite.hydro.lanes.structs import allocate, point
from suite.hydro.swat2012.engine.setup.hrus import flow_path
from suite.hydro.swat2012.engine.setup.subbasins import PreparedWeather
from suite.hydro.swat2012.engine.setup.values import Array, Values


def set_up_steps_of_day(values: Values, weather: PreparedWeather, subbasins: Array) -> tuple[Array, ...]:
    """Give the subbasins their rain and their unit hydrographs. Return what they point to."""
    project, sub, bsn = values.project, values.project.inputs["sub"], values.project.inputs["bsn"]
    count, steps = len(sub), project.steps_a_day
    if len(rain := weather.step_rain):
        point(subbasins["step_rain"], rain.reshape(-1), rain[0].size, (sub["IRGAGE"] - 1) * rain[0].size)
    else:
        point(subbasins["half_hour_shares"], weather.half_hour_shares.reshape(-1), np.full(count, len(project.days)))

    # SWAT takes the hillslope of the subbasin's last HRU for the whole.
    km2 = values["sub", "SUB_KM"][project.hru_subbasin]
    hours = concentration_hours(*flow_path(values), km2)[np.cumsum(sub["HRUTOT"]) - 1]
    base = np.minimum(
        0.5 + 0.6 * hours + values["bsn", "TB_ADJ"], 48 if project.behaviours.unit_hydrograph_lasts_two_days else 96
    )
    shape = values["bsn", "UHALPHA"] if bsn.one("IUH") == 2 else None
    shares = unit_hydrograph(base, 1440 // steps, shape, 3 * steps).transpose(1, 0, 2)

    lengths = {"unit_hydrograph": shares.shape[1], "arriving_runoff": steps + shares.shape[1]}
    lengths |= {"todays_rain": steps, "step_runoff": steps}
    parts = {name: allocate(Lanes, count * length) for name, length in lengths.items()}
    parts["unit_hydrograph"][:] = shares.reshape(count * shares.shape[1], -1)
    for name, length in lengths.items():
        point(subbasins[name], parts[name], np.full(count, length))
    return tuple(parts.values())
