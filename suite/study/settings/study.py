"""The study file: its keys, their defaults, and the checks that need no other file."""

import os
import shutil
import unicodedata
from collections.abc import Iterator, Mapping
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PrivateAttr,
    field_validator,
    model_serializer,
    model_validator,
)
from pydantic_core import to_jsonable_python

from suite.errors import InputError, Location
from suite.geo.files import is_table
from suite.periods import Period, stated_periods
from suite.precip import (
    AnyMethod,
    CrossValidation,
    GaugeSource,
    GaugesSettings,
    GridSettings,
    GridSource,
    MethodSettings,
    PredictorSources,
    SubbasinSource,
)
from suite.runs.layout import file_stem
from suite.settings import Settings, UserPath, read_settings, validated
from suite.study.inputs.discharge import Discharge
from suite.study.inputs.weather import WeatherSources
from suite.study.settings.calibration import CalibrationSettings
from suite.study.settings.cluster import ClusterSettings
from suite.tables.day_end import DayEnd

MAX_SCENARIOS = 100
MAX_NAME_BYTES = 120
NO_FILE = Path("study")
"""Stands for the file of a study that is a dictionary. Its paths and its run folder are in the working folder."""


def _whole_years(ends: Any) -> Any:
    if not isinstance(ends, list | tuple) or len(ends) != 2:
        raise ValueError("Give the first and the last day, as in [2013-01-01, 2018-12-31]")
    return [date(end, *day) if type(end) is int else end for end, day in zip(ends, ((1, 1), (12, 31)), strict=True)]


def _new_year(start: Any) -> Any:
    return date(start, 1, 1) if type(start) is int else start


def _in_order(ends: tuple[date, date]) -> tuple[date, date]:
    if ends[0] > ends[1]:
        raise ValueError("The period ends before it starts. Give the first day, then the last")
    if ends[0].year < 1700 or ends[1].year > 2250:
        raise ValueError("Give days in the years 1700 to 2250")
    return ends


Days = Annotated[tuple[date, date], BeforeValidator(_whole_years), AfterValidator(_in_order)]


class Periods(Settings):
    """The days that choose the parameters, and the days that judge them."""

    calibration: Days
    validation: Days | None = None

    @field_validator("validation")
    @classmethod
    def _apart(cls, days: tuple[date, date] | None, info: Any) -> tuple[date, date] | None:
        calibration = info.data.get("calibration")
        if days and calibration and days[0] <= calibration[1] and calibration[0] <= days[1]:
            raise ValueError("It overlaps the calibration period. Validate on days that calibration does not see")
        return days


class FileSettings(MethodSettings):
    """A ready forcing: ``date``, and a column of mm for each subbasin number."""

    method: Literal["file"] = "file"
    path: UserPath
    day_ends: DayEnd | None = None

    @property
    def needs_gauges(self) -> bool:
        return False


class Swat(Settings):
    """The model, where its subbasins and rivers lie, what runs it, and the ``weather`` that extends its own."""

    project: UserPath
    subbasins: SubbasinSource | None = None
    rivers: UserPath | None = None
    engine: Literal["auto", "embedded", "executable"] = "auto"
    executable: UserPath | None = None
    revision: str | None = Field(default=None, coerce_numbers_to_str=True)
    value_limits: Literal["usual"] | UserPath | None = Field(default=None, union_mode="left_to_right")
    timeout_seconds: float | None = Field(default=None, gt=0)
    start: Annotated[date, BeforeValidator(_new_year), Field(ge=date(1700, 1, 1), le=date(2199, 1, 1))] | None = None
    minimum_warm_up_days: int = Field(default=365, ge=0, le=36_500)
    rain_day_ends: DayEnd | None = None
    weather: WeatherSources | None = None


Method = Annotated[AnyMethod | FileSettings, Field(discriminator="method")]


class Study(Settings):
    """A study file. docs/reference/study-file.md explains each key.

    Attributes:
        scenario_weather: Each scenario's key ``weather``. It stands apart here, as it is no setting of a rain method.
    """

    name: str = "Precipitation study"
    synthetic: bool = False
    periods: Periods | None = None
    gauges: GaugeSource | None = None
    products: dict[str, GridSource] = Field(default_factory=dict)
    predictors: PredictorSources = PredictorSources()
    grid: GridSettings = GridSettings()
    scenarios: dict[str, Method] = Field(default={"OBS": GaugesSettings()}, min_length=1, max_length=MAX_SCENARIOS)
    scenario_weather: dict[str, WeatherSources] = Field(default_factory=dict, repr=False)
    cross_validation: CrossValidation = CrossValidation()
    swat: Swat | None = None
    subbasins: SubbasinSource | None = None
    discharge: tuple[Discharge, ...] = ()
    calibration: CalibrationSettings = CalibrationSettings()
    cluster: ClusterSettings | None = None
    check_totals: bool = True
    seed: int = Field(default=1, ge=0, lt=2**32)
    _file: Path = PrivateAttr(NO_FILE)

    def __fspath__(self) -> str:
        """Its file, which messages name and beside which its run folder lies."""
        return str(self._file)

    @property
    def run_folder(self) -> Path:
        """Where its results go, unless another folder is named."""
        return self._file.with_name(f"{self._file.stem}-run")

    def as_dict(self) -> dict[str, Any]:
        """Return the keys that the study states, as in its file. Its paths are absolute."""
        return self.model_dump(mode="json", exclude_unset=True)

    def changed(self, **keys: Any) -> "Study":
        """Return a checked copy with other values for some keys, which are spelt as in the file.

        A section keeps the keys that are not named: ``calibration={"runs": 100}`` leaves the parameters as they are.
        A list, or a set of scenarios, products or parameters, is replaced whole. None removes a key.
        """
        return load_study(_from_python(_merged(self, self.as_dict(), keys), self._file))

    @model_validator(mode="before")
    @classmethod
    def _empty_means_default(cls, keys: Any) -> Any:
        """YAML reads a section whose lines are all commented out as null."""
        if not isinstance(keys, dict):
            return keys
        return {key: value for key, value in keys.items() if value is not None or key not in cls.model_fields}

    @model_validator(mode="before")
    @classmethod
    def _weather_apart(cls, keys: Any) -> Any:
        if not isinstance(keys, dict) or not isinstance(keys.get("scenarios"), dict):
            return keys
        methods = {name: dict(method) for name, method in keys["scenarios"].items() if isinstance(method, dict)}
        weather = {name: given for name, method in methods.items() if (given := method.pop("weather", None))}
        return keys | {"scenarios": keys["scenarios"] | methods, "scenario_weather": weather}

    @model_serializer(mode="wrap")
    def _weather_in_its_scenario(self, serialize: Any) -> dict[str, Any]:
        keys = serialize(self)
        for name, weather in keys.pop("scenario_weather", {}).items():
            if name in keys.get("scenarios", ()):
                keys["scenarios"][name]["weather"] = weather
        return keys

    @model_validator(mode="before")
    @classmethod
    def _subbasins_without_project(cls, keys: Any) -> Any:
        """Forcings need no model. The study then has no ``swat``, so that nothing asks for its project."""
        if isinstance(keys, dict) and isinstance(swat := keys.get("swat"), dict) and swat.keys() == {"subbasins"}:
            return keys | {"swat": None, "subbasins": swat["subbasins"]}
        return keys

    @field_validator("discharge", mode="before")
    @classmethod
    def _one_or_more(cls, entries: Any) -> Any:
        return [entries] if isinstance(entries, dict) else entries

    @field_validator("discharge")
    @classmethod
    def _one_day(cls, entries: tuple[Discharge, ...]) -> tuple[Discharge, ...]:
        if len({entry.day_ends for entry in entries} - {None}) > 1:
            raise ValueError("The entries' days end at different hours, and a run has one. State the main gauge's only")
        return entries

    @field_validator("scenarios")
    @classmethod
    def _fit_for_files(cls, scenarios: dict[str, Method]) -> dict[str, Method]:
        seen: dict[str, str] = {}
        for name in scenarios:
            if not name.strip() or not name.isprintable() or len(file_stem(name).encode()) > MAX_NAME_BYTES:
                raise ValueError(f"The name {name[:40]!r} is empty, too long or not printable. Choose a short one")
            twin = seen.setdefault(unicodedata.normalize("NFC", name).casefold(), name)
            if twin != name:
                raise ValueError(f"'{twin}' and '{name}' would share a file on Windows and macOS. Rename one")
        return scenarios

    @property
    def named_periods(self) -> dict[str, Period]:
        """The periods that the study has, by name."""
        return stated_periods(dict(self.periods or ()))

    @property
    def discharge_day_ends(self) -> float | None:
        return next((entry.day_ends for entry in self.discharge if entry.day_ends is not None), None)

    @property
    def subbasin_source(self) -> SubbasinSource | None:
        return (self.swat and self.swat.subbasins) or self.subbasins

    @property
    def gauge_source(self) -> GaugeSource | None:
        """The study's gauges, or those inside the project if a scenario has to learn from some."""
        learners = (method for name, method in self.scenarios.items() if not self.is_own_rain(name))
        if self.gauges or not self.swat or not any(method.needs_gauges for method in learners):
            return self.gauges
        return GaugeSource(precipitation=self.swat.project).model_copy(update={"day_ends": self.swat.rain_day_ends})

    def is_own_rain(self, scenario: str) -> bool:
        """Whether a scenario is the rain inside the SWAT project."""
        return self.gauges is None and self.scenarios[scenario].method == "gauges"

    def is_gridded(self, scenario: str) -> bool:
        """Whether a scenario is made as a field, and then averaged over the subbasins."""
        return not self.is_own_rain(scenario) and self.scenarios[scenario].method != "file"

    def rain_sources(self, scenario: str) -> list[str]:
        """Return the scenario, the one that fills its gaps, the one that fills those of that, and so on."""
        names = [scenario]
        while (name := self.scenarios[names[-1]].fill_from) in self.scenarios and name not in names:
            names.append(name)
        return names

    def learns(self, scenario: str) -> bool:
        """Whether a model must be trained for a scenario's forcing."""
        return any(self.scenarios[name].method not in ("file", "gauges", "raw") for name in self.rain_sources(scenario))

    def named_paths(self) -> Iterator[tuple[str, Path]]:
        """Yield every path in the study, with its key."""
        pending: list[tuple[str, Any]] = list(self.model_dump().items())
        while pending:
            key, value = pending.pop(0)
            if isinstance(value, Path):
                yield key, value
            elif isinstance(value, dict | tuple):
                children = value.items() if isinstance(value, dict) else enumerate(value)
                pending += [(f"{key}.{name}", child) for name, child in children]

    def as_yaml(self) -> str:
        """Write the study with every default. Its paths are absolute, so the text runs from any folder."""
        document = self.model_dump(mode="json")
        return yaml.safe_dump(document, sort_keys=False, allow_unicode=True, default_flow_style=None, width=120)


AnyStudy = Location | Mapping[str, Any] | Study
"""A study file, a dictionary with the same keys, or a loaded study."""


def load_study(study: AnyStudy) -> Study:
    """Read a study, and check that its parts refer to each other rightly. Every stage takes the result."""
    return _checked(unchecked_study(study))


def read_study(study: AnyStudy, *options: Any) -> Study:
    """Load a study for a stage. `with_options` takes the options, which may replace a path that does not exist."""
    return _checked(with_options(unchecked_study(study), *options))


def unchecked_study(study: AnyStudy) -> Study:
    """Return a study whose keys are valid one by one."""
    if isinstance(study, Study):
        return study
    if isinstance(study, Mapping):
        return _from_python(study, NO_FILE)
    loaded = read_settings(Path(study), Study)
    loaded._file = Path(study)
    return loaded


def _from_python(keys: Mapping[str, Any], file: Path) -> Study:
    """A script's values may be paths, dates or numpy's numbers, where a file has text and plain numbers."""

    def plain(value: Any) -> Any:
        if isinstance(value, Mapping):
            return dict(value)
        if not hasattr(value, "tolist"):
            remedy = "Give text, numbers, dates, paths, lists and dictionaries. Save a table, and give its path."
            raise InputError(f"A study cannot hold a value of the type {type(value).__name__}.", file, None, remedy)
        return value.tolist()

    study = validated(to_jsonable_python(keys, fallback=plain), Study, file)
    study._file = file
    return study


def _merged(section: Settings, stated: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    keys = dict(stated)
    for key, value in changes.items():
        if isinstance(inner := getattr(section, key, None), Settings) and isinstance(value, Mapping):
            keys[key] = _merged(inner, stated.get(key, {}), value)
        elif value is None and (key in keys or key in type(section).model_fields):
            keys.pop(key, None)
        else:
            keys[key] = value
    return keys


def _checked(study: Study) -> Study:
    if fault := next(study_faults(study), None):
        key, problem, remedy = fault
        raise InputError(problem, Path(study), f"key '{key}'", remedy)
    return study


def with_options(
    study: Study,
    executable: str | PathLike[str] | None = None,
    scheduler: str | None = None,
    timeout: float | None = None,
    revision: str | int | None = None,
) -> Study:
    """Choose the calibration's forcing, and let the command's options take the place of the file's."""
    candidates = [name for name, method in study.scenarios.items() if method.method == "gauges"]
    if len(study.scenarios) == 1:
        candidates = list(study.scenarios)
    forcing = study.calibration.forcing or next(iter(candidates), None)
    changes: dict[str, Any] = {"calibration": study.calibration.model_copy(update={"forcing": forcing})}
    if study.swat:
        program = executable and Path(shutil.which(os.fspath(executable)) or executable).absolute()
        given = {"executable": program, "timeout_seconds": timeout}
        update: dict[str, Any] = {key: value for key, value in given.items() if value}
        if revision or program:  # a program on the command line brings its own revision
            update["revision"] = str(revision) if revision else None
        changes["swat"] = study.swat.model_copy(update=update)
    if scheduler:
        changes["cluster"] = ClusterSettings(scheduler=scheduler)
    return study.model_copy(update=changes)


def study_faults(study: Study) -> Iterator[tuple[str, str, str]]:
    """Yield the key, the problem and the remedy of each part that refers to something absent."""
    for name, method in study.scenarios.items():
        key = f"scenarios.{name}"
        for product in method.product_names:
            if product not in study.products:
                known = f" It has: {', '.join(study.products)}." if study.products else ""
                yield f"{key}.products", f"There is no product '{product}'.", f"List it under 'products'.{known}"
        if method.fill_from not in {None, *study.scenarios} - {name}:
            others = ", ".join(other for other in study.scenarios if other != name)
            remedy = f"Choose one of: {others}." if others else "Add one."
            yield f"{key}.fill_from", f"There is no other scenario '{method.fill_from}'.", remedy
        if study.is_own_rain(name):
            if study.swat is None:
                yield key, "There are no gauges to take rain from.", "Add 'gauges', or 'swat' for the project's own."
            elif getattr(method, "interpolation", None) != GaugesSettings().interpolation:
                problem = "Without 'gauges', this scenario is the project's rain as SWAT assigns it, not interpolated."
                remedy = "To interpolate the project's gauges, add 'gauges: {precipitation: TXTINOUT}'."
                yield f"{key}.interpolation", problem, remedy
        elif method.needs_gauges and study.gauge_source is None:
            remedy = "Add 'gauges', with 'precipitation' and 'stations'."
            yield key, f"Method '{method.method}' learns from gauges, and the study has none.", remedy
        elif study.is_gridded(name) and study.swat and not study.subbasin_source:
            problem = f"Scenario '{name}' needs to know where the subbasins lie, and a TxtInOut does not say."
            yield "swat.subbasins", problem, "Name their polygons, such as subs1.shp, or a table of points."
        if name in study.scenario_weather and study.swat is None:
            yield f"{key}.weather", "Only SWAT uses this weather, and the study has no project.", "Add 'swat'."
    yield from study.calibration.faults(list(study.scenarios))
    for key, path in study.named_paths():
        is_pattern = key.startswith(("products.", "predictors.")) or (
            (".weather." in key or key.startswith("calibration.targets.")) and not is_table(path)
        )
        if not is_pattern and not path.exists() and not (key == "gauges.precipitation" and "*" in path.name):
            yield key, f"{path} does not exist.", "Paths are relative to the study file."
