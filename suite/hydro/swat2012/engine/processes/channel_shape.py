"""A reach's cross-section and Muskingum weights, at the start of a run and after floods have deepened it."""

from suite.hydro.equations.routing import RADIUS_EXPONENT, muskingum_weights
from suite.hydro.lanes import Lanes, any_lane, maximum, power, process, rare_process, sqrt, where
from suite.hydro.swat2012.engine.model import Model, Reach

_SCOURING_M3 = 1.4e6


@process
def velocity_at(reach: Reach, side: Lanes, depth: Lanes) -> Lanes:
    """Return Manning's velocity [m/s] at a depth [m] within banks of this slope."""
    radius = (reach.bottom_width + side * depth) * depth / (reach.bottom_width + 2 * depth * sqrt(1 + side * side))
    return power(radius, RADIUS_EXPONENT) / reach.resistance


@rare_process
def shape_reach(model: Model, reach: Reach) -> None:
    """Derive all that follows from the reach's width, depth and slope."""
    width, depth, side = reach.bankfull_width, reach.bankfull_depth, reach.side_slope
    # A section too narrow for its banks is refitted, but only for its bankfull area and Muskingum's travel time.
    fits = width > 2 * depth * side
    fitted_side = where(fits, side, width / (4 * depth))
    reach.bottom_width = where(fits, width - 2 * depth * side, width / 2)
    reach.resistance = reach.roughness / sqrt(reach.slope)
    area = reach.bankfull_area = (reach.bottom_width + fitted_side * depth) * depth
    reach.bankfull_perimeter = reach.bottom_width + reach.bank_length * depth
    reach.bankfull_flow = area * power(area / reach.bankfull_perimeter, RADIUS_EXPONENT) / reach.resistance
    if not model.muskingum:
        return
    full, low = velocity_at(reach, fitted_side, depth), velocity_at(reach, fitted_side, 0.1 * depth)
    # A wave travels at five thirds of the water's velocity.
    storage_hours = reach.length / 6 * (model.bankfull_time_weight / full + model.low_flow_time_weight / low)
    step_hours, x = 24 / model.steps_a_day if model.steps_a_day else 0.0, model.muskingum_x
    hours, reach.inflow_weight, reach.past_inflow_weight, reach.past_outflow_weight = muskingum_weights(
        storage_hours, x, step_hours
    )
    reach.steps_a_day = 24 / hours
    reach.first_outflow = area * full * reach.length * hours / (2 * storage_hours * (1 - x) + hours)


@rare_process
def degrade(model: Model, reach: Reach, outflow: Lanes) -> None:
    """Deepen the reach on a day of much water [m³], and give it the width that CH_WDR asks for."""
    scouring = (outflow > 0) & (outflow + reach.storage > _SCOURING_M3) & (reach.bankfull_depth < reach.greatest_depth)
    if any_lane(scouring):
        cut = where(scouring, 358.6 * reach.water_depth * reach.slope * reach.erodibility, 0.0)
        reach.bankfull_depth += cut
        reach.bankfull_width = where(scouring, reach.width_to_depth * reach.bankfull_depth, reach.bankfull_width)
        reach.slope = where(scouring, maximum(reach.slope - cut / (1000 * reach.length), 1e-4), reach.slope)
        shape_reach(model, reach)
