"""Aquifers, channels and reservoirs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from suite.hydro.equations.routing import area_exponent, manning_flow, surface_area
from suite.hydro.lanes.structs import addresses, allocate, point
from suite.hydro.swatplus.engine.model import Aquifer, Channel, FedChannel, RatingSpan, Reservoir, Routing
from suite.hydro.swatplus.engine.setup.graph import Graph
from suite.hydro.swatplus.engine.setup.parameters import Numbers, Parameters, in_single_precision, positive_or
from suite.hydro.swatplus.project import AQUIFER, CHANNEL

_RATED_DEPTHS = (0.1, 1.0, 1.2, 2.0)  # as multiples of the bankfull depth
_MOST_STEPS_A_DAY = 1e7  # single precision counts no further


def set_up_aquifers(values: Parameters, graph: Graph, channels: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return the aquifers, and the list of channels that aqu_cha.lin gives them."""
    layout = values.layout
    aquifers = allocate(Aquifer, len(layout.aquifer_rows))
    aquifers["storage"], aquifers["bottom"] = values["aquifer_storage"], values["dep_bot"]
    aquifers["flow"] = values.column("aquifer.aqu", "gw_flo", layout.aquifer_rows)
    aquifers["millimetres_a_metre"] = 1000 * values["sp_yld"]
    aquifers["response"] = 1 - in_single_precision(np.exp, -values["alpha"])
    aquifers["flow_depth"], aquifers["revap_depth"] = values["flo_min"], values["revap_min"]
    aquifers["seepage_share"], aquifers["revap_factor"] = values["deep_seep"], values["revap_co"]
    aquifers["cubic_metres_a_mm"] = 10 * layout.connections(AQUIFER)["area"]
    aquifers["basin_share"] = layout.connections(AQUIFER)["area"] / layout.inputs["object.cnt"].at[0, "tot_area"]
    aquifers["stream_share"] = graph.stream_shares

    linked = [graph.fed_channels.get(aquifer, []) for aquifer in range(len(aquifers))]
    fed = allocate(FedChannel, sum(map(len, linked)))
    point(aquifers["channels"], fed, [len(each) for each in linked] or np.zeros(0, int))
    lengths, areas = values.before["chl"][:, 0], layout.connections(CHANNEL)["area"].to_numpy()
    last_aquifer = {channel: aquifer for aquifer, listed in enumerate(linked) for channel in listed}
    start = 0
    for aquifer, listed in enumerate(linked):
        own, start = fed[start : start + len(listed)], start + len(listed)
        # SWAT+ sorts the lengths by drainage area, but leaves the channels that get their shares as listed.
        ordered = lengths[listed][np.argsort(areas[listed], kind="stable")]
        own["channel"], own["length"] = addresses(channels, listed), ordered
        own["length_below"] = ordered[::-1].cumsum()[::-1] - ordered
        own["takes_it"] = [last_aquifer[channel] == aquifer for channel in listed]
        aquifers["wetted_length"][aquifer] = ordered.sum() / values["bf_max"][aquifer]
    return aquifers, fed


def set_up_channels(values: Parameters) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return the channels and their rating curves. calibration.cal comes too late to change those."""
    layout = values.layout
    channels = allocate(Channel, len(layout.channel_rows))
    spans = allocate(RatingSpan, len(channels) * (len(_RATED_DEPTHS) + 1))
    point(channels["rating"], spans, np.full(len(channels), len(_RATED_DEPTHS) + 1))
    flow, volume, rated = _rating_curves(values)
    hours, rating = rated["hours"], spans.reshape(len(channels), -1)
    rating["greatest_flow"][:, :-1], rating["greatest_flow"][:, -1] = flow, np.inf
    for name, points in rated.items():
        line, slope = rating[name], np.diff(points, axis=1) / np.diff(flow, axis=1)
        line["slope"][:, 1:-1], line["intercept"][:, 1:-1] = slope, points[:, :-1] - slope * flow[:, :-1]
        # Beyond the ends the travel time stays as it is, and the others go with the flow.
        for end in (0, -1):
            line["intercept" if name == "hours" else "slope"][:, end] = (points if name == "hours" else points / flow)[
                :, end
            ]
    channels["bankfull_volume"] = volume[:, 1]
    channels["width"], channels["length"], channels["conductivity"] = values["chw"], values["chl"], values["chk"]
    channels["depth"], channels["side_slope"] = values["chd"], values["chss"]
    channels["resistance"] = (values["chn"] + 0.001) / np.sqrt(values["chs"])
    channels["shear_a_metre"], channels["critical_shear"] = 9800 * values["chs"], values["d50"]
    channels["bed_erodibility"] = np.where(values["chs"] > 1e-6, values["cherod"], 0)
    channels["mean_to_peak"] = np.minimum(0.2 + 0.002 * layout.connections(CHANNEL)["area"], 1)
    bed = values["chl"] * values["chw"]  # km × m
    channels["rain_volume"], channels["evaporation_volume"] = bed, values["evrch"] * bed
    channels["seepage"], channels["is_short"] = 24 * values["chk"] * bed, values["chl"] <= 1e-3

    filling = layout.channel_filling[:, None, None]
    weights = np.stack([np.interp(filling, (0, *_RATED_DEPTHS), np.eye(5)[each]) for each in range(1, 5)], 1)[..., 0]
    channels["storage"] = (weights * volume).sum(axis=1) * np.maximum(filling[:, 0] / _RATED_DEPTHS[-1], 1)
    channels["bed_storage"] = np.minimum(channels["storage"], channels["bankfull_volume"])
    if layout.routing == Routing.BY_SPEED:
        channels["storage"] = channels["bed_storage"]
    channels["travel_hours"] = np.where(filling[:, 0] < _RATED_DEPTHS[0], hours[:, 0], (weights * hours).sum(axis=1))

    # Muskingum's weights are those of a stable time step, though only 61.0.1 takes more than one such step a day.
    at_bankfull, at_low_flow, inflow_weight = (values.basin(name) for name in ("msk_co1", "msk_co2", "msk_x"))
    storage_hours = 0.6 * (at_bankfull * hours[:, 1] + at_low_flow * hours[:, 0]) / (at_bankfull + at_low_flow)
    longest, shortest = 2 * storage_hours * (1 - inflow_weight), 2 * storage_hours * inflow_weight
    in_steps = (longest < 24) & (layout.codes["rte_cha"] == 1) & (values["chl"] > 1e-3)
    channels["steps_a_day"] = np.where(in_steps, np.trunc(24 / longest) + 1, 1).clip(max=_MOST_STEPS_A_DAY)
    step = 24 / channels["steps_a_day"]
    parts = {"inflow": (step - shortest).clip(min=0), "past_inflow": step + shortest, "past_outflow": longest - step}
    for name, part in parts.items():
        channels[f"{name}_weight"] = part / sum(parts.values())
    return channels, spans


def _rating_curves(values: Parameters) -> tuple[Numbers, Numbers, dict[str, Numbers]]:
    """Return flow, volume and what else is rated, by channel, `_RATED_DEPTHS` and lane."""

    def given(column: str) -> Numbers:
        return values.column("hyd-sed-lte.cha", column, values.layout.channel_rows)[:, None]

    width, bankfull, length, side, slope, manning = (
        values.before[name][:, None] for name in ("chw", "chd", "chl", "chss", "chs", "chn")
    )
    plain_slope = positive_or(np.minimum(given("fps"), slope), 1e-5, 1.00001e-6)
    bottom = width - 2 * bankfull * side
    share = np.array(_RATED_DEPTHS)[:, None]
    within, above = share.clip(max=1) * bankfull, (share - 1).clip(min=0) * bankfull
    channel_area = bottom * within + within / side  # SWAT+ does not square the depth
    area = channel_area + bottom * above + above**2 / plain_slope
    perimeter = bottom + 2 * within * np.sqrt(1 + side**-2.0) + 2 * above * np.sqrt(1 + plain_slope**-2.0)
    roughness = np.where(share > 1, given("fpn"), manning)
    flow = manning_flow(area, area / perimeter, (roughness + 0.001) / np.sqrt(slope))
    volume = 1000 * length * (channel_area + (width + 2 * above / plain_slope) * above)
    return (
        86_400 * flow,
        volume,
        {"hours": length * area / (3.6 * flow), "depth": within + above, "perimeter": perimeter},
    )


def set_up_reservoirs(values: Parameters, hrus: NDArray[Any]) -> NDArray[Any]:
    layout, before = values.layout, values.before
    reservoirs = allocate(Reservoir, len(layout.reservoir_rows))
    pools = reservoirs["pool"]

    def given(column: str) -> Numbers:
        return values.column("hydrology.res", column, layout.reservoir_rows)

    principal, emergency = before["pvol"], before["evol"]
    principal_area = positive_or(given("area_ps"), 0.08e-4 * principal)
    emergency_area = positive_or(given("area_es"), 1.5 * principal_area)
    # SWAT+ keeps the logarithm of the volumes' ratio as a whole number.
    whole_ratio = np.where(emergency > principal, 1.00001 * 10 ** np.trunc(np.log10(emergency / principal)), 1)
    exponent = area_exponent(principal, whole_ratio * principal, principal_area, emergency_area)
    fits = exponent <= 0.9
    exponent = reservoirs["area_exponent"] = np.where(fits, exponent, 0.9)
    # SWAT+ raises the area to the power too, so that the curve does not pass through the given points.
    coefficient = np.where(fits, emergency_area / emergency, principal_area / principal) ** exponent
    reservoirs["area_coefficient"] = coefficient
    pools["area"] = surface_area(before["vol"], coefficient, exponent)
    pools["volume"], pools["principal"], pools["emergency"] = values["vol"], values["pvol"], values["evol"]
    pools["conductivity"], pools["evaporation_factor"] = values["k_res"], values["evrsv"]
    shared = min(len(hrus), len(pools))  # a weir has the height of the wetland on the HRU of the same number
    pools["weir_height"][:shared] = hrus["wetland"]["pool"]["weir_height"][:shared]
    reservoirs["rising_weight"], reservoirs["falling_weight"] = np.exp(-given("shp_co1")), np.exp(-given("shp_co2"))
    reservoirs["first_day"] = layout.reservoir_starts
    return reservoirs
