"""Each known format, on synthetic files in the agency's layout, against values worked out by hand."""

import csv
import io

import pandas as pd
import pytest

from suite.errors import InputError
from suite.precip import GaugeSource
from suite.precip.gauges.files import gauge_files, read_gauge_files
from suite.study.inputs.discharge import Discharge, read_gauges

CFS = 0.3048**3


@pytest.fixture
def flow(tmp_path):
    def read(text, encoding="utf-8", **keys):
        (tmp_path / "flow.txt").write_bytes(text.replace("\n", "\r\n").encode(encoding))
        [gauge] = read_gauges((Discharge(file=tmp_path / "flow.txt", **keys),), 1)
        return {f"{day:%F}": value for day, value in gauge.recorded.items()}

    return read


@pytest.fixture
def rain(tmp_path):
    def read(text, stations=None, **keys):
        (tmp_path / "rain.csv").write_text(text, encoding="utf-8")
        if stations:
            keys["stations"] = tmp_path / "stations.csv"
            keys["stations"].write_text("id,lat,lon\n" + "".join(f"{name},1,2\n" for name in stations))
        readings, read.stations = read_gauge_files(GaugeSource(precipitation=tmp_path / "rain.csv", **keys))
        return {name: {f"{day:%F}": mm for day, mm in each.dropna().items()} for name, each in readings.items()}

    return read


def days(*values):
    """Values from 1 March 2004 on. None is a gap."""
    found = {f"2004-03-{day:02}": value for day, value in enumerate(values, 1) if value is not None}
    return pytest.approx(found)


def with_semicolons(text):
    saved = io.StringIO()
    csv.writer(saved, delimiter=";", lineterminator="\n").writerows(csv.reader(io.StringIO(text)))
    return saved.getvalue()


GRDC = "# GRDC-No.:  1234567\n# Date format: YYYY-MM-DD; YYYY-MM; YYYY\n# Catchment area (km²): 12.0\n# Unit: m³/s\n"


@pytest.mark.parametrize("keys", [{}, {"column": "Value"}, {"column": 1234567}])
def test_grdc_is_read_in_its_windows_encoding(flow, keys):
    rows = "2004-03-01;--:--;  999.000\n2004-03-02;--:--; -999.000\n2004-03-03;--:--;    1.250\n"
    assert flow(f"{GRDC}YYYY-MM-DD;hh:mm; Value\n{rows}", "cp1252", **keys) == days(999, None, 1.25)


def test_grdc_prefers_its_corrected_days_and_the_providers_months(flow):
    header = "YYYY-MM-DD;hh:mm; Original; Calculated; Flag\n"
    rows = "2004-03-01;--:--; 1.0; 2.0; 1\n2004-03-02;--:--; 3.0; -999.000; -999\n2004-03-03;--:--; 5.0; 5.0; 99\n"
    assert flow(GRDC + header + rows) == days(2, 3)
    assert flow(GRDC + header + rows, column="Original") == days(1, 3)
    rows = "2004-01-00;--:--; 1.0; 2.0; 99\n2004-02-00;--:--; -999.000; 3.0; 100\n2004-03-00;--:--; -999.000; 4.0; 10\n"
    assert flow(f"{GRDC}# MEAN MONTHLY DISCHARGE (MQ)\n{header}{rows}") == {"2004-01-01": 1, "2004-02-01": 3}


RDB = """\
# Data provided for site 01110001
agency_cd\tsite_no\tdatetime\t7_00060_00003\t7_00060_00003_cd
5s\t15s\t20d\t14n\t10s
USGS\t01110001\t2004-03-01\t999\tA
USGS\t01110001\t2004-03-02\tFld\tP
USGS\t01110001\t2004-03-03\tZFl\tP
#
# Data provided for site 01110002
agency_cd\tsite_no\tdatetime\t8_00065_00003\t8_00065_00003_cd\t9_00060_00003\t9_00060_00003_cd\t5_00045_00006
5s\t15s\t20d\t14n\t10s\t14n\t10s\t14n
USGS\t01110002\t2004-03-01\t3.1\tA\t20\tA:e\t0.5
USGS\t01110002\t2004-03-02\t3.2\tA
"""


def test_each_site_of_a_usgs_file_has_its_own_columns(flow, rain):
    assert flow(RDB, column="01110001") == days(999 * CFS, None, 0)
    assert flow(RDB.replace("\t", ","), column=1110002) == days(20 * CFS)
    assert rain(RDB, ["01110002"]) == {"01110002": days(12.7)}
    with pytest.raises(InputError, match=r"'column'.*01110001, 01110002"):
        flow(RDB)
    with pytest.raises(InputError, match="no daily values"):
        flow(RDB.replace("_00060_00003", "_00060"))


@pytest.mark.parametrize("keys", [{}, {"column": "value"}, {"column": "01110001"}])
def test_only_the_daily_mean_discharge_of_the_usgs_service_is_flow(flow, keys):
    rows = ["00060,00003,2004-03-01,10", "00065,00003,2004-03-02,3", "00060,00001,2004-03-03,99", "60,3,2004-03-04,20"]
    header = "time_series_id,monitoring_location_id,parameter_code,statistic_id,time,value,unit_of_measure\n"
    text = header + "".join(f"4f7c,USGS-01110001,{row},ft^3/s\n" for row in rows)
    assert flow(text, **keys) == days(10 * CFS, None, None, 20 * CFS)


MONTHS = "".join(
    f",{month},SYM" for month in ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
)
HYDAT = {
    "dates": " ID,PARAM,Date,Value,SYM\n01AA001,1,2004/03/01,4.5,B\n"
    "01AA001,2,2004/03/01,1.1,\n01AA001,2,2004/03/02,1,\n",
    "disclaimer": ' ID,PARAM,Date,Flow,SYM\n01AA001,1,2004/03/01,4.5,\n\nDISCLAIMER\n"As is, since 1999, and so on"\n',
    "days of the year": " ID,PARAM,YEAR,DD,Value,SYM\n01AA001,1,2004,61,4.5,\n01AA001,2,2004,62,1.1,\n",
    "calendar": f" ID,PARAM,TYPE,YEAR,DD{MONTHS}\n01AA001,1,1,2004,01,,,,,4.5,E{',' * 18}\n"
    f"01AA001,1,1,2004,31{',' * 24}\n",
    "months": " ID,PARAM,MM--YYYY,Value\n01AA001,1,03--2004,4.5\n01AA001,2,04--2004,1.1\n",
    "calendar of months": f" ID,PARAM,TYPE,Year{MONTHS},Mean\n01AA001,1,1,2004,,,,,4.5,{',' * 18},9\n",
    "service": " ID,Date,Parameter/Paramètre,Value/Valeur,Symbol/Symbole\n01AA001,2004-03-01,discharge/débit,4.5,\n"
    "01AA001,2004-03-02,water level/niveau,1.1,\n",
}


@pytest.mark.parametrize("saved", [str, with_semicolons])
@pytest.mark.parametrize("form", HYDAT)
def test_the_water_levels_of_hydat_are_no_flow(flow, form, saved):
    title = "\ufeff\ufeffDaily Discharge (m3/s) (PARAM = 1) and Daily Water Level (m) (PARAM = 2)\n"
    assert flow(title + saved(HYDAT[form])) == days(4.5)


def test_a_file_of_another_quantity_is_refused(flow, rain):
    with pytest.raises(InputError, match="only water levels"):
        flow(" ID,PARAM,Date,Level,SYM\n01AA001,2,2004/03/01,4.5,\n")
    with pytest.raises(InputError, match="HYDAT, which holds no precipitation"):
        rain(HYDAT["dates"], ["01AA001"])


@pytest.mark.parametrize("saved", [str, with_semicolons])
def test_nrfa_has_no_header(flow, rain, saved):
    text = 'file,timestamp,2020-01-01T09:00:00\nstation,id,12001\nstation,descriptionGeneral,"Weir, 2 m"\n'
    text += "dataType,units,m3/s\ndataType,period,day (P1D)\ndata,first,2004-03-01\n2004-03-01,1.5\n2004-03-02,,M\n"
    text += "2004-03-03,2.5,E\n"
    assert flow(saved(text)) == days(1.5, None, 2.5)
    assert rain(saved(text.replace("m3/s", "mm")), ["12001"]) == {"12001": days(1.5, None, 2.5)}


def hidroweb(prefix, *months):
    names = [f"{prefix}{day:02}{suffix}" for suffix in ("", "Status") for day in range(1, 32)]
    rows = [
        ";".join(["1200000", level, date, *(values + [""] * 31)[:31], *(status + ["1"] * 31)[:31], ""])
        for level, date, values, status in months
    ]
    return "\n".join(
        ["Agência de Águas; versão 3", "", ";".join(["EstacaoCodigo;NivelConsistencia;Data", *names]), *rows]
    )


@pytest.mark.parametrize("march", ["01/03/2004", "3/1/2004", "03/2004", "2004-03-01"])
def test_hidroweb_gives_a_month_as_checked_where_it_is(flow, march):
    months = ("1", march, ["9", "9", "9"], []), ("2", march, ["987", "1,234"], [])
    assert flow(hidroweb("Vazao", *months), "cp1252") == days(987, 1.234)
    assert flow(hidroweb("Vazao", months[0]), "cp1252") == days(9, 9, 9)


def test_hidroweb_days_in_dispute_and_totals_of_several_days_are_gaps(flow, rain, caplog):
    assert flow(hidroweb("Vazao", *(("1", "01/03/2004", ["1", each], []) for each in "23"))) == days(1)
    text = hidroweb("Chuva", ("1", "01/03/2004", ["0", "2,5", "80"], ["1", "1", "4"]))
    assert rain(text, ["01200000"]) == {"01200000": days(0, 2.5)}
    assert "another value" in caplog.text and "several days" in caplog.text


GHCN_DAYS = [("25", " ", " "), ("0", "T", " "), ("9000", " ", "G"), ("0", "P", " "), ("3", " ", " ")]
GHCN = {
    "dly": "".join(
        f"XXM00000001200403{element}" + "".join(f"{v:>5}{m}{q}S" for v, m, q in GHCN_DAYS) + "-9999   " * 26 + "\n"
        for element in ("TMAX", "PRCP")
    ),
    "by element": "".join(
        f"XXM00000001,2004030{day},{element},{v},{m.strip()},{q.strip()},S,\n"
        for day, (v, m, q) in enumerate(GHCN_DAYS, 1)
        for element in ("TMAX", "PRCP")
    ),
    "by station": "STATION,DATE,LATITUDE,LONGITUDE,ELEVATION,NAME,PRCP,PRCP_ATTRIBUTES\n"
    + "".join(
        f'XXM00000001,2004-03-0{day},1,2,3,"A, B","{v:>5}","{m.strip()},{q.strip()},S"\n'
        for day, (v, m, q) in enumerate(GHCN_DAYS, 1)
    ),
}


@pytest.mark.parametrize("form", GHCN)
def test_ghcn_is_in_tenths_however_little_it_rains(rain, form, caplog):
    assert rain(GHCN[form], ["XXM00000001"]) == {"XXM00000001": days(2.5, 0, None, None, 0.3)}
    assert "quality checks" in caplog.text
    with pytest.raises(InputError, match=r"both as '0.1 mm' and as 'mm'"):
        rain(GHCN[form], ["XXM00000001"], units="mm")


@pytest.mark.parametrize("value", ["0", "0.5", "0.50"])
def test_an_order_from_climate_data_online_must_be_given_its_unit(rain, value):
    text = f'"STATION","NAME","DATE","PRCP"\n"USC00000001","A, US","2004-03-01","{value}"\n'
    with pytest.raises(InputError, match=r"do not say which.*'units'"):
        rain(text, ["USC00000001"])
    assert rain(text, ["USC00000001"], units="in") == {"USC00000001": days(25.4 * float(value))}


GSOD_DAYS = [("0.10", "G"), ("99.99", ""), ("0.00", "I"), ("0.00", "H"), ("1.00", "A")]
GSOD = {
    "csv": "STATION,DATE,LATITUDE,LONGITUDE,ELEVATION,NAME,PRCP,PRCP_ATTRIBUTES,FRSHTT\n"
    + "".join(f"12345699999,2004-03-0{n},1,2,3,A,{v},{f},000000\n" for n, (v, f) in enumerate(GSOD_DAYS, 1)),
    "op": "STN--- WBAN   YEARMODA    TEMP     MAX     MIN   PRCP   SNDP   FRSHTT\n"
    + "".join(
        f"123456 99999  2004030{n}    50.0 24  60.0*  40.0 {v:>5}{f:1} 999.9  000000\n"
        for n, (v, f) in enumerate(GSOD_DAYS, 1)
    ),
}


@pytest.mark.parametrize("form", GSOD)
def test_gsod_is_in_inches_and_an_unreported_day_is_not_dry(rain, form):
    assert rain(GSOD[form], ["12345699999"]) == {"12345699999": days(2.54, None, None, None, 25.4)}


def test_a_folder_of_station_files_is_one_network(tmp_path):
    for name, station, month in (("a", "1", "03"), ("b", "2", "03"), ("c", "2", "04")):
        (tmp_path / f"{name}.csv").write_text(GSOD["csv"].replace("12345699999", station).replace("-03-", f"-{month}-"))
    for path in (tmp_path, tmp_path / "*.csv"):
        readings, stations = read_gauge_files(GaugeSource(precipitation=path))
        assert readings.sum().to_dict() == pytest.approx({"1": 27.94, "2": 55.88}) and list(stations.index) == [
            "1",
            "2",
        ]
        assert len(gauge_files(GaugeSource(precipitation=path))) == 3
    (tmp_path / "d.csv").write_text((tmp_path / "a.csv").read_text().replace("0.10", "0.20"))
    with pytest.raises(InputError, match="Station 1 has 2004-03-01 twice"):
        read_gauge_files(GaugeSource(precipitation=tmp_path))


@pytest.mark.parametrize(("header", "dates"), [("YEAR,MO,DY", ["3,1", "3,2"]), ("YEAR,DOY", ["61", "62"])])
def test_nasa_power_has_its_position_above_the_table(rain, header, dates):
    text = "-BEGIN HEADER-\nLocation: Latitude  -14.5   Longitude -69.25\nElevation from MERRA-2: Average for 0.5 x "
    text += "0.625 degree lat/lon region = 3900.5 meters\nWS2M  Wind (m/s)\n-END HEADER-\n"
    text += f"{header},WS2M,PRECTOTCORR\n2004,{dates[0]},3.2,0.07\n2004,{dates[1]},3.3,-999.0\n"
    assert rain(text) == {"rain": days(0.07)}
    assert rain.stations.loc["rain"].to_list() == [-14.5, -69.25, 3900.5]
    assert rain(text, ["Putina"]) == {"Putina": days(0.07)}


def test_a_region_of_nasa_power_has_a_series_for_each_cell(rain):
    text = "LAT,LON,YEAR,MO,DY,PRECTOTCORR\n1.5,2.5,2004,3,1,4\n1.5,3.125,2004,3,1,5\n"
    assert rain(text) == {"1.5 2.5": days(4), "1.5 3.125": days(5)}


def test_cfsr_has_the_month_first(rain):
    text = '"Date","Longitude","Latitude","Elevation","Max Temperature","Min Temperature","Precipitation","Wind",\n'
    text += '"3/1/2004","2","1","3","20","9","0.25","2",\n"3/2/2004","2","1","3","20","9","7","2",\n'
    assert rain(text) == {"rain": days(0.25, 7)} and rain.stations.loc["rain"].to_list() == [1, 2, 3]


POINT = '"{""type"":""Point"",""coordinates"":[2.0,1.0]}"'


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("date,id,mean", "2004030{day}_0,2004-03-0{day},A,{mm}"),
        ("name,area,precipitation", "2004030{day}_00000,A,17,{mm}"),
        ("name,system:time_start,total_precipitation_sum", "{day},A,{ms},0.00{mm}"),
    ],
)
def test_earth_engines_tables(rain, header, row):
    cells = [{"day": n, "mm": 2 * n, "ms": pd.Timestamp(2004, 3, n).value // 10**6} for n in (1, 2)]
    text = f"system:index,{header},.geo\n" + "".join(f"{row.format(**each)},{POINT}\n" for each in cells)
    assert rain(text) == {"A": days(2, 4)} and rain.stations.loc["A"].to_list() == [1, 2]


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        (f"01110001 2004 03 01  {2 / CFS:.6f} A:e\n01110001 2004 03 02  -999.00 M\n", {}),
        ("date,precipitation,discharge_spec,discharge_vol\n2004-03-01,5,0.1,2\n2004-03-02,5,NaN,NaN\n", {}),
        ("date;discharge_vol(m3/s);discharge_spec(mm/d);precipitation(mm/d)\n2004-03-01;2;0.1;5\n", {}),
        ("year month day streamflow_m3s qual_control_by_ana qual_flag\n2004 3 1 2.0 1 1\n", {}),
        ("date,total_precipitation_sum,streamflow\n2004-03-01,5,1\n2004-03-02,5,\n", {"area_km2": 172.8}),
    ],
)
def test_the_flow_of_camels_and_caravan(flow, text, keys):
    assert flow(text, **keys) == days(2)


def test_caravans_flow_is_a_depth_and_camels_has_rain(flow, rain):
    text = "date,total_precipitation_sum,streamflow\n2004-03-01,5,1\n"
    with pytest.raises(InputError, match="area_km2"):
        flow(text)
    forcing = (
        " 44.8\n 133.0\n 58767\nYear Mnth Day Hr dayl(s) prcp(mm/day) swe(mm)\n2004 03 01 12\t31185.9\t5.00\t0.00\n"
    )
    assert rain(text, ["A"]) == rain(forcing, ["A"]) == {"A": {"2004-03-01": 5}}


def test_earth_engines_table_with_a_column_for_each_day(rain):
    text = f"system:index,20040301_precipitation,20040302_precipitation,name,.geo\n0,4,5,A,{POINT}\n1,6,,B,{POINT}\n"
    assert rain(text) == {"A": days(4, 5), "B": days(6)}


def test_gsod_cut_down_to_its_rain_keeps_its_code_and_needs_its_unit(rain):
    text = "STATION,DATE,PRCP\n12345699999,2004-03-01,0.10\n12345699999,2004-03-02,99.99\n"
    with pytest.raises(InputError, match="do not say which"):
        rain(text, ["12345699999"])
    assert rain(text, ["12345699999"], units="in") == {"12345699999": days(2.54)}


@pytest.mark.parametrize("text", ["date,Stage\n2004-03-01,1\n", "Date,Parameter,Value\n2004-03-01,Level,1\n"])
def test_any_tables_water_level_is_no_flow(flow, text):
    with pytest.raises(InputError, match="water level"):
        flow(text)


def rows(form, *values):
    return "".join(form.format(day=day, value=value) + "\n" for day, value in enumerate(values, 1))


@pytest.mark.parametrize("dates", ["Date", "datetime"])
def test_usgs_flow_under_another_name_needs_its_unit(flow, dates):
    text = f"agency_cd,site_no,{dates},Flow,Flow_cd\n" + rows("USGS,0123,2004-03-0{day},{value},A", 100, "Ice", 10)
    with pytest.raises(InputError, match="'units'"):
        flow(text)
    assert flow(text, units="cfs") == days(100 * CFS, None, 10 * CFS)


def test_ghcn_rain_under_other_headings_needs_its_unit(rain):
    text = "id,date,prcp\n" + rows("XXC00000001,2004-03-0{day},{value}", 5, 20)
    with pytest.raises(InputError, match="'units'"):
        rain(text, ["XXC00000001"])
    assert rain(text, ["XXC00000001"], units="0.1 mm") == {"XXC00000001": days(0.5, 2)}


def test_a_table_headed_like_grdcs_keeps_its_own_unit(flow):
    text = "YYYY-MM-DD,hh:mm,flow_cfs\n" + rows("2004-03-0{day},00:00,{value}", 100)
    assert flow(text, column="flow_cfs") == days(100 * CFS)


def test_nrfa_rain_is_no_flow_and_a_marked_row_is_announced(flow, rain, caplog):
    text = "dataType,parameter,Rainfall\ndataType,units,mm\n2004-03-01,1.5\n*2004-03-02,7\n"
    with pytest.raises(InputError, match="holds rainfall"):
        flow(text, area_km2=10)
    assert rain(text, ["a"]) == {"a": days(1.5)} and "line 4" in caplog.text


def test_power_has_the_unit_that_its_header_gives(rain):
    text = "PRECTOTCORR     Precipitation Corrected (in/day)\n-END HEADER-\nYEAR,MO,DY,PRECTOTCORR\n2004,3,1,0.5\n"
    assert rain(text, ["a"]) == {"a": days(12.7)}


@pytest.mark.parametrize("band", ["total_precipitation_sum", "precipitationCal", "hourlyPrecipRate"])
def test_a_band_that_a_script_may_have_converted_needs_its_unit(rain, band):
    text = f"system:index,{band},.geo\n" + rows("2004030{day},{value},", 0.4, 1.5)
    with pytest.raises(InputError, match="'units'"):
        rain(text, ["a"])
    assert rain(text, ["a"], units="mm") == {"a": days(0.4, 1.5)}


@pytest.mark.parametrize(
    "text",
    [
        "system:index,total_precipitation_mm\n20040301,0.4\n20040302,1.5\n",
        "id,longitude,latitude,time,total_precipitation_sum\nx,2,1,1078099200000,0.0004\ny,2,1,1078185600000,0.0015\n",
    ],
)
def test_earth_engine_without_geometry_and_from_get_region(rain, text):
    assert rain(text, ["a"]) == {"a": days(0.4, 1.5)}


@pytest.mark.parametrize("heading", ["stage_ft", "Water level (m)", "precipitation", "rain (mm)"])
def test_a_level_or_rain_is_not_taken_for_flow(flow, heading):
    with pytest.raises(InputError, match="water level or rain"):
        flow(f"date,{heading}\n2004-03-01,1.5\n")


@pytest.mark.parametrize("code", ["99999.99", "9999999", "999.999", "1e+20", "9.96921e+36"])
def test_any_run_of_nines_and_a_fill_value_are_asked_about(flow, code):
    text = "date,q\n" + rows("2004-03-0{day},{value}", 1.5, code)
    with pytest.raises(InputError) as refusal:
        flow(text)
    assert f"missing: [{code}]" in str(refusal.value)
    assert flow(text, missing=[code]) == days(1.5)


@pytest.mark.parametrize(
    ("depths", "unit"),
    [((0, 0.12, 0.35), "in"), ((0.1, 0, 1.2), "in"), ((0, 120, 355), "0.1 mm"), ((3, 5, 12, 25), "0.1 mm")],
)
def test_two_wet_days_are_enough_to_doubt_the_unit(rain, depths, unit):
    with pytest.raises(InputError, match=f"may not be mm.*'{unit}'"):
        rain("date,a\n" + rows("2004-03-0{day},{value}", *depths), ["a"])


def test_remarks_beside_the_gauges_may_hold_a_number(rain, caplog):
    text = "date,a,remark\n" + rows("2004-03-0{day},7.5,{value}", "ok", "late", 12)
    assert rain(text, ["a"]) == {"a": days(7.5, 7.5, 7.5)} and "remark" in caplog.text


def test_caravans_flow_is_a_depth_without_its_rain_too(flow):
    with pytest.raises(InputError, match="area_km2"):
        flow("date,temperature_2m_mean,streamflow\n2004-03-01,5,1\n")
    text = "gauge_id,date,streamflow\ncamelsgb_12001,2004-03-01,1\n"
    with pytest.raises(InputError, match="'units'"):
        flow(text)
    assert flow(text, units="mm/d", area_km2=172.8) == days(2)
    assert flow("date,streamflow\n2004-03-01,1\n") == days(1)


@pytest.mark.parametrize("image", ["2004030{day}000000", "{day}", "3B42_2004030{day}_00_7"])
def test_earth_engines_precipitation_may_be_a_rate_unless_its_images_are_days(rain, image):
    text = "system:index,date,precipitation\n" + rows(image + ",2004-03-0{day},{value}", 0.4, 7.5)
    with pytest.raises(InputError, match="'units'"):
        rain(text, ["a"])
    assert rain(text, ["a"], units="mm") == {"a": days(0.4, 7.5)}


@pytest.mark.parametrize("text", ["system:index,LST,.geo\n20040301,7.5,\n", "system:index,20040301_LST\na,7.5\n"])
def test_a_lone_band_is_not_taken_for_rain(rain, text):
    with pytest.raises(InputError, match=r"which column has the precipitation.*LST"):
        rain(text, ["a"])
    assert rain(text, ["a"], value_column="LST") == {"a": days(7.5)}


def test_camels_for_france_is_in_litres(flow, rain):
    text = "# CAMELS-FR\ntsd_date;tsd_q_l;tsd_q_mm;tsd_prec\n" + rows("2004030{day};{value};1;5.5", 2000, "NA")
    assert flow(text) == days(2)
    assert flow(text, column="tsd_q_mm", area_km2=172.8) == days(2, 2)
    assert rain(text, ["a"]) == {"a": days(5.5, 5.5)}


def test_the_usgs_service_is_in_cfs_whichever_columns_were_chosen(flow):
    header, row = "monitoring_location_id,time,value", "USGS-0123,2004-03-01,10"
    assert flow(f"{header},parameter_code\n{row},00060\n") == days(10 * CFS)
    assert flow(f"{header},unit_of_measure\n{row},ft^3/s\n", column="value") == days(10 * CFS)
    with pytest.raises(InputError, match="'units'"):
        flow(f"{header}\n{row}\n", column="value")
    with pytest.raises(InputError, match="No row has the parameter_code 00060"):
        flow(f"{header},parameter_code\n{row},00065\n")


def test_grdcs_months_are_monthly_however_few(tmp_path, caplog):
    text = f"{GRDC}# MEAN MONTHLY DISCHARGE (MQ)\nYYYY-MM-DD;hh:mm; Value\n2004-01-01;--:--; 1.0\n"
    (tmp_path / "flow.txt").write_text(text, "cp1252")
    assert read_gauges((Discharge(file=tmp_path / "flow.txt"),), 1)[0].step == "monthly" and not caplog.text


def test_hydat_in_french_and_ghcn_with_dashed_dates(flow, rain):
    assert flow(HYDAT["dates"].replace("Value", "Valeur")) == days(4.5)
    text = GHCN["by element"].replace(",200403", ",2004-03-")
    assert rain(text, ["XXM00000001"]) == {"XXM00000001": days(2.5, 0, None, None, 0.3)}


@pytest.mark.parametrize(
    "text",
    [
        "system:index,20040301,20040302,id,.geo\n0,4,7.5,A,\n1,6,,B,\n",
        "system:index,A,B,imageID,.geo\n20040301_0,4,6,20040301,\n20040302_0,7.5,,20040302,\n",
    ],
)
def test_earth_engines_tables_that_a_script_has_made_wide(rain, text):
    assert rain(text, ["A", "B"]) == {"A": days(4, 7.5), "B": days(6)}


@pytest.mark.parametrize("dates", ["system:time_start", "date"])
def test_a_rate_in_a_chart_of_earth_engine_is_no_depth(rain, dates):
    text = f"{dates},precipitationCal\n" + rows('"Mar {day}, 2004",{value}', 0.4, 7.5)
    with pytest.raises(InputError, match="'units'"):
        rain(text, ["a"])
    assert rain(text, ["a"], units="mm") == {"a": days(0.4, 7.5)}
