import numpy as np
import pandas as pd
import pytest

from suite.errors import InputError
from suite.precip.undercatch.study import Undercatch, correct_gauges
from suite.settings import read_settings

READINGS = pd.DataFrame(
    {"A": [2.0, 0.0, 4.0, np.nan], "B": [1.0, 3.0, 0.0, 5.0]}, pd.date_range("2020-01-01", periods=4)
)
SINGLE_ALTER, UNSHIELDED = 0.57260, 0.34518  # at 5 m/s and -5 °C


def settings(folder, wind=None, temperature=None, keys="shield: single-alter", heights=(2, 2)):
    for name, columns in (("wind", wind or {"speed": 5.0}), ("air", temperature or {"mean": -5.0})):
        pd.DataFrame(columns, READINGS.index).to_csv(folder / f"{name}.csv", index_label="date")
    text = f"wind: wind.csv\ntemperature: air.csv\nwind_height: {heights[0]}\ngauge_height: {heights[1]}\n{keys}"
    (folder / "undercatch.yaml").write_text(text)
    return read_settings(folder / "undercatch.yaml", Undercatch)


def test_one_column_serves_every_station_and_daily_data_is_remarked_on(tmp_path):
    corrected, findings = correct_gauges(READINGS, settings(tmp_path))
    pd.testing.assert_frame_equal(corrected, READINGS / SINGLE_ALTER, rtol=1e-4)
    assert "adds 74.6%" in findings[0].finding
    assert "30-minute" in findings[1].finding


def test_days_and_stations_without_weather_stay_as_measured_and_are_counted(tmp_path):
    corrected, findings = correct_gauges(READINGS, settings(tmp_path, wind={"a": [np.nan, np.nan, 5, 5]}))
    np.testing.assert_allclose(corrected["A"], [2, 0, 4 / SINGLE_ALTER, np.nan], rtol=1e-4)
    assert corrected["B"].equals(READINGS["B"])
    assert {each.subject: each.count for each in findings[2:]} == {"station A": 1, "station B": 3}


def test_a_mapping_of_shields_corrects_only_its_stations(tmp_path):
    corrected, _ = correct_gauges(READINGS, settings(tmp_path, keys="shield: {b: unshielded}"))
    pd.testing.assert_frame_equal(corrected, READINGS / [1, UNSHIELDED], rtol=1e-4)


def test_units_heights_and_local_coefficients(tmp_path):
    keys = "coefficients: {a: 0.0348, b: 1.366, c: 0.779}\nwind_unit: km/h\ntemperature_unit: K"
    given = settings(tmp_path, {"u": 18 / 0.76701}, {"t": 268.15}, keys, heights=(10, 2))
    corrected, findings = correct_gauges(READINGS, given)
    pd.testing.assert_frame_equal(corrected, READINGS / SINGLE_ALTER, rtol=1e-4)
    assert len(findings) == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"wind": {"u": 18.0}}, "wind.csv, column 'u'.*km/h"),
        ({"wind": {"Wind (km/h)": 4.0}}, "not in m/s"),
        ({"wind": {"WS (miles/hour)": 4.0}}, "not in m/s"),
        ({"wind": {"WS (kilometers/hour)": 4.0}}, "not in m/s"),
        ({"wind": {"u10": [-3.0, 2, -1, 4]}}, "not wind speeds"),
        ({"wind": {"x": 1.0, "y": 2.0}}, "No column bears the id"),
        ({"temperature": {"t": 268.0}}, "air.csv.*kelvin"),
        ({"temperature": {"t": 45.0}}, "°F"),
        ({"temperature": {"temp_F": 20.0}}, "not in °C"),
        ({"keys": "shield: {C: unshielded}"}, "no station C"),
        ({"keys": ""}, "either 'shield'"),
        ({"keys": "shield: unshielded\nsnow_depth: 3"}, "above the snow"),
    ],
)
def test_bad_input_is_named(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        correct_gauges(READINGS, settings(tmp_path, **change))


def test_weather_of_other_years_is_refused(tmp_path):
    with pytest.raises(InputError, match="no values from 2021-01-01"):
        correct_gauges(READINGS.shift(366, "D"), settings(tmp_path))
