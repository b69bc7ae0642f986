"""The rules for small HRUs, on tables that can be worked out by hand."""

import numpy as np
import pandas as pd
import pytest

from suite.hydro.build.maps.settings import Maps
from suite.hydro.build.maps.thresholds import LEVELS, apply_thresholds, select_hrus

HRUS = pd.DataFrame(
    [
        (1, "CORN", "A", "0-5", 40, 0.01),
        (1, "PAST", "B", "5-9999", 30, 0.1),
        (1, "FRST", "B", "5-9999", 15, 0.4),
        (1, "CORN", "B", "0-5", 9.5, 0.02),
        (1, "URHD", "C", "0-5", 5.5, 0.03),
        (2, "CORN", "A", "0-5", 3, 0.01),
        (2, "FRST", "A", "0-5", 1, 0.05),
    ],
    columns=[*LEVELS, "area_ha", "slope"],
)


def selected(hrus=HRUS, **keys):
    return select_hrus(hrus, Maps.model_validate({"dem": "dem.tif", "outlet": {"x": 0, "y": 0}} | keys))


def test_thresholds_nest_and_an_exempt_land_use_keeps_its_area():
    rows = [("CORN", "A", 54), ("CORN", "B", 6), ("PAST", "B", 30), ("FRST", "A", 6), ("URHD", "A", 4)]
    hrus = pd.DataFrame(rows, columns=["land_use", "soil", "area_ha"]).assign(subbasin=1, slope_class="0-9999")
    assert apply_thresholds(hrus, (10, 10, 0))["area_ha"].tolist() == pytest.approx([60, 20 / 3, 100 / 3])
    assert apply_thresholds(hrus, (10, 20, 0), ("URHD",))["area_ha"].tolist() == pytest.approx([64, 32, 4])
    assert apply_thresholds(hrus, (100, 100, 100))["area_ha"].tolist() == pytest.approx([100])


@pytest.mark.parametrize(
    ("keys", "areas_ha"),
    [
        # With the 5.5 ha shared out, 9.5 ha become 10.05 and stay.
        ({"least_hru_ha": 10}, [40 / 0.945, 30 / 0.945, 15 / 0.945, 9.5 / 0.945, 4]),
        ({"least_hru_percent": 20}, [400 / 7, 300 / 7, 3, 1]),
        ({"least_hru_ha": 25, "exempt_land_uses": ["URHD"]}, [54, 40.5, 5.5, 4]),
        ({"target_hrus": 4}, [400 / 7, 300 / 7, 3, 1]),
        ({"target_hrus": 1}, [100, 4]),
        ({"target_hrus": 99}, HRUS["area_ha"].tolist()),
        ({"hru_thresholds_ha": [20, 45, 0]}, [3000 / 39.5, 950 / 39.5, 4]),
        ({"hru_thresholds_ha": [99, 99, 99], "exempt_land_uses": ["FRST"]}, [15, 85, 3, 1]),
    ],
)
def test_each_rule_gives_the_areas_of_a_hand_calculation(keys, areas_ha):
    assert selected(**keys)["area_ha"].tolist() == pytest.approx(areas_ha)


def test_the_dominant_classes_are_not_the_dominant_hru():
    assert selected(dominant_hru=True)["soil"].tolist() == ["A", "A"]
    assert selected(dominant_classes=True).round(6).to_numpy().tolist() == [
        [1, "CORN", "B", "0-5", 100, round((0.4 + 0.19 + 0.165) / 55, 6)],
        [2, "CORN", "A", "0-5", 4, 0.02],
    ]


@pytest.mark.parametrize(
    "keys", [{"least_hru_ha": 20}, {"least_hru_percent": 30}, {"target_hrus": 40}, {"hru_thresholds_ha": [60, 60, 60]}]
)
def test_no_rule_loses_land_or_changes_an_exempt_land_use(keys):
    random = np.random.default_rng(1)
    hrus = pd.MultiIndex.from_product([range(30), [*"UVW"], [*"AB"], [*"XY"]], names=LEVELS).to_frame(index=False)
    hrus = hrus.sample(120, random_state=1).assign(area_ha=random.lognormal(2, 1.5, 120))
    kept = selected(hrus, exempt_land_uses=["U"], **keys)
    assert np.allclose(*(table.groupby("subbasin")["area_ha"].sum() for table in (kept, hrus)))
    assert kept.query("land_use == 'U'").equals(hrus.query("land_use == 'U'")) and len(kept) < len(hrus)


def test_two_rules_at_once_are_refused():
    with pytest.raises(ValueError, match="'target_hrus' and 'hru_thresholds_percent' are two rules"):
        selected(target_hrus=5, hru_thresholds_percent=[5, 5, 5])
