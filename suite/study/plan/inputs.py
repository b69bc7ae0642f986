"""A study's inputs, each opened when it is first asked for, and the defaults that come from them."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

import pandas as pd
from platformdirs import user_cache_path

from suite import hydro
from suite.errors import InputError, naming
from suite.geo.files import matching_files
from suite.periods import DAY, Period
from suite.precip import CrossValidation, GaugesSettings, Inputs, Sources, Subbasins
from suite.precip.gauges.network import DEFAULT_FOLDS
from suite.progress import Progress
from suite.runs.basis import CHANGES, table_mark
from suite.study.fingerprints import files_key, key_of
from suite.study.inputs.discharge import Gauge, read_gauges
from suite.study.inputs.given_values import read_values
from suite.study.inputs.other_run import OtherCalibration, read_other_calibration
from suite.study.inputs.project_gauges import read_project_gauges
from suite.study.inputs.targets import LEAST_VALUES, Target, read_target
from suite.study.inputs.weather import WeatherSources, read_weather
from suite.study.plan.ranges import Ranges, Stage, basin_ranges, earlier_table, nested_stages
from suite.study.plan.steps import reference_scenario
from suite.study.settings.calibration import Checks
from suite.study.settings.study import FileSettings, Study, Swat
from suite.study.statistics.depths import basin_mean
from suite.tables import read_series

EARLIEST, LATEST = pd.Timestamp(1800, 1, 1), pd.Timestamp(2199, 12, 31)


@dataclass(frozen=True)
class AreaRain:
    """One source of rain, as mm a day over its stations or the study area."""

    label: str
    file: Path
    daily_mm: pd.Series


@dataclass(frozen=True)
class StudyInputs:
    """The project, the discharge and the precipitation of a study. Nothing here trains, simulates or writes."""

    file: Path
    study: Study
    progress: Progress
    _files: dict[Path, pd.DataFrame] = field(default_factory=dict)
    _weather: dict[str, hydro.GivenWeather] = field(default_factory=dict)

    def fault(self, key: str, problem: str, remedy: str) -> InputError:
        return InputError(problem, self.file, f"key '{key}'", remedy)

    @property
    def swat(self) -> Swat:
        if self.study.swat is None:
            raise self.fault("swat", "This stage needs a SWAT project.", "Add 'swat', with 'project'.")
        return self.study.swat

    @cached_property
    def choice(self) -> hydro.Choice:
        """The project's revision and its executable."""
        swat, project = self.swat, hydro.read_project(self.swat.project)
        if swat.revision:
            with naming(self.file, "key 'swat.revision'"):
                project = project.with_revision(swat.revision)
        settings, other = self.study.calibration, self.other_calibration
        if swat.value_limits or settings.swat_cup or settings.first_sample or (other and other.value_limits):
            project = project.with_value_limits(swat.value_limits if isinstance(swat.value_limits, Path) else None)
        return hydro.choose(project, swat.engine, swat.executable, swat.revision)

    @property
    def shipped_project(self) -> hydro.Project:
        """The project as it is, of either model."""
        return self.choice.project

    @cached_property
    def shipped_rain(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The project's own mm by day and subbasin up to the last period's end, and where SWAT generates it."""
        first, last = self.shipped_project.weather_period(rain=True)
        if self.data_period and first < self.data_period[1]:  # a flaw in later years must not hide it from the checks
            last = min(last, self.data_period[1])
        return hydro.own_rain(self.shipped_project.with_period(first, last))

    @cached_property
    def project_rain(self) -> AreaRain | None:
        """The mean of the project's own rain, if the study has a project whose rain can be read."""
        if not self.study.swat:
            return None
        try:
            rain, _ = self.shipped_rain
        except InputError:  # A forcing replaces it, or else a check of its own says what is wrong.
            return None
        return AreaRain("the project's rain", self.swat.project, basin_mean(rain, self.shipped_project))

    @cached_property
    def ground_rain(self) -> AreaRain | None:
        """The gauges' mean, or else the project's rain, which also tells the climate where it is generated."""
        if self.study.gauges and self.precipitation.gauges:
            readings = self.precipitation.gauges.readings
            return AreaRain("the gauges", self.study.gauges.precipitation, readings.mean(axis=1))
        return self.project_rain

    @property
    def executable(self) -> Path | None:
        return self.choice.executable

    @cached_property
    def gauges(self) -> list[Gauge]:
        return read_gauges(self.study.discharge, self.shipped_project.outlet) if self.study.swat else []

    @property
    def reaches(self) -> list[int]:
        """The gauged reaches, in the study's order. Without any, the outlet."""
        return [gauge.reach for gauge in self.gauges] or [self.shipped_project.outlet]

    @cached_property
    def ranking_checks(self) -> Checks:
        """The checks of the ranking that this study makes, unless a probe leaves the search to the executable."""
        may_search = self.swat.engine == "auto" and self.study.calibration.needs_forcing
        is_slow = bool(self.executable) and not (may_search and hydro.embedded_engine_runs(self.shipped_project))
        return self.study.calibration.checks_made(is_slow)

    @property
    def ranges(self) -> Ranges:
        """Every parameter of the calibration, in all its stages."""
        return {name: ends for stage in self.stages for name, ends in stage.ranges.items()}

    @cached_property
    def basin_ranges(self) -> Ranges:
        """The parameters before a nested calibration gives each gauge its own."""
        with naming(self.file, "key 'calibration.parameters'"):
            return basin_ranges(self.study.calibration, self.shipped_project)

    @cached_property
    def stages(self) -> list[Stage]:
        """The searches of one calibration, in order."""
        reaches = [
            each.reach or self.shipped_project.outlet for each in self.study.discharge if each.role == "calibrate"
        ]
        if self.study.calibration.nested and len(reaches) > 1:
            return nested_stages(self.basin_ranges, reaches, self.shipped_project)
        return [Stage(self.basin_ranges, reaches)]

    @cached_property
    def start_values(self) -> dict[str, float]:
        """The best values of the calibration that this one continues."""
        earlier = self.study.calibration.continue_from
        return read_values(earlier_table(earlier, "best")).to_dict() if earlier else {}

    @cached_property
    def other_calibration(self) -> OtherCalibration | None:
        """The calibration that ``from`` names."""
        return read_other_calibration(path) if (path := self.study.calibration.other_run) else None

    @cached_property
    def given_calibration(self) -> tuple[pd.Series, dict[str, float]]:
        """The values of a study that does not search, and the fact of their timing.

        Another run's offset holds, unless this study says itself how its days lie.
        """
        settings = self.study.calibration
        if other := self.other_calibration:
            takes_offset = settings.timing == "auto" and self.study.discharge_day_ends is None
            return other.values, other.offset(
                reference_scenario(self.study)
            ) if takes_offset else settings.stated_offset
        if not settings.values:
            raise self.fault("calibration", "No values are given.", "Add 'values' or 'from'.")
        return read_values(settings.values), settings.stated_offset

    @cached_property
    def extension(self) -> hydro.GivenWeather:
        """The weather that extends the project's own."""
        return self._read_weather(self.swat.weather, "swat.weather", extends=True)

    def weather_of(self, name: str) -> hydro.GivenWeather:
        """Return the weather that a scenario puts in place of the project's."""
        if name not in self._weather:
            self._weather[name] = self._read_weather(self.study.scenario_weather.get(name), f"scenarios.{name}.weather")
        return self._weather[name]

    def weather_key(self, name: str) -> str | None:
        """Return the key of all the weather that the study gives a scenario, if it gives any."""
        given = [self.study.swat and self.study.swat.weather, self.study.scenario_weather.get(name)]
        files = [self.input_keys.get(purpose) for purpose in ("weather", f"weather {name}", "geometry")]
        return key_of(given, files) if any(given) else None

    def _read_weather(self, given: WeatherSources | None, key: str, extends: bool = False) -> hydro.GivenWeather:
        sources, subbasins = given or WeatherSources(), partial(self._subbasins_for, key)
        return read_weather(sources, self.shipped_project, subbasins, self.data_period, self.progress, extends)

    def _subbasins_for(self, key: str) -> Subbasins:
        if not self.precipitation.subbasins:
            problem = f"The grids under '{key}' need to know where the subbasins lie, and a TxtInOut does not say."
            raise self.fault("swat.subbasins", problem, "Name their polygons, or a table of points.")
        return self.precipitation.subbasins

    @cached_property
    def targets(self) -> list[Target]:
        """What was observed beside the flow."""
        subbasins, targets = partial(self._subbasins_for, "calibration.targets"), []
        for source in self.study.calibration.targets:
            targets.append(read_target(source, self.shipped_project, subbasins, self.data_period, self.progress))
            if self.study.periods and targets[-1].within(self.study.named_periods["calibration"]).empty:
                problem = f"No series has {LEAST_VALUES} values that vary in the calibration period."
                raise InputError(problem, source.path, None, "Change the periods, or remove this target.")
        return targets

    @property
    def target_marks(self) -> list[object]:
        """Identify the targets by what they hold in the calibration period."""
        chosen = [(each, each.within(self.study.named_periods["calibration"])) for each in self.targets]
        return [
            (each.source.of, each.source.weight, each.pattern_only, list(means), table_mark(means))
            for each, means in chosen
        ]

    @cached_property
    def precipitation(self) -> Inputs:
        study = self.study
        sources = Sources.model_construct(
            gauges=study.gauge_source,
            products=study.products,
            predictors=study.predictors,
            subbasins=study.subbasin_source,
            grid=study.grid,
        )
        numbers = list(self.shipped_project.subbasins.index) if study.swat else None
        cache = Path(os.environ.get("SWATSUITE_CACHE") or user_cache_path("swatsuite", appauthor=False)) / "grids"
        given = read_project_gauges(sources.gauges, self.data_period)
        return Inputs(sources, numbers, self.data_period, None, self.training_period, cache, given)

    @cached_property
    def cross_validation(self) -> CrossValidation:
        if self.study.cross_validation.folds or not self.precipitation.gauges:
            return self.study.cross_validation
        return CrossValidation(folds="column" if "fold" in self.precipitation.gauges.stations else DEFAULT_FOLDS)

    @property
    def data_period(self) -> Period | None:
        """The days of precipitation to use: all there are, up to the end of the last period."""
        periods = self.study.named_periods.values()
        return (EARLIEST, max(last for _, last in periods)) if periods else None

    @property
    def training_period(self) -> Period | None:
        """The days whose gauge readings a method may learn from: the calibration period's side of validation."""
        periods = self.study.named_periods
        if "validation" not in periods:
            return None
        (first, last), calibration_end = periods["validation"], periods["calibration"][1]
        return (EARLIEST, first - DAY) if calibration_end < first else (last + DAY, calibration_end)

    def hours_to_move(self, name: str) -> float:
        """Return how much later a scenario's day ends than the discharge's. It is 0 unless the study states that."""
        study, method = self.study, self.study.scenarios[name]
        if (discharge := study.discharge_day_ends) is None:
            return 0.0
        if isinstance(method, FileSettings):
            key, own = f"scenarios.{name}.day_ends", method.day_ends
        elif study.is_own_rain(name):
            key, own = "swat.rain_day_ends", self.swat.rain_day_ends
        else:
            key, own = "gauges.day_ends" if study.gauges else "swat.rain_day_ends", self.precipitation.day_ends(method)
        if own is None:
            problem = "The rain cannot be moved to the discharge's day, as the study does not say when its own ends."
            raise self.fault(key, problem, "State that too, as in '07:00 UTC-3 next day'.")
        return own - discharge

    def keeps_own_rain(self, name: str) -> bool:
        """Whether SWAT runs a scenario on the project's rain files as they are."""
        return (
            self.study.is_own_rain(name) and not self.study.scenarios[name].fill_from and not self.hours_to_move(name)
        )

    @cached_property
    def filled_study(self) -> Study:
        """The study with the defaults that come from its inputs."""
        filled: dict[str, object] = {"cross_validation": self.cross_validation}
        if self.study.swat:
            # Ranges beside the user's values would ask for a calibration.
            ranges = self.ranges if self.study.calibration.needs_forcing else None
            defaults = {"checks": self.ranking_checks, "parameters": ranges}
            filled["calibration"] = self.study.calibration.model_copy(update=defaults)
            filled["swat"] = self.swat.model_copy(
                update={"executable": self.executable, "revision": self.shipped_project.revision}
            )
            filled["discharge"] = tuple(
                gauge.entry.model_copy(update={"reach": gauge.reach, "column": gauge.column}) for gauge in self.gauges
            )
        return self.study.model_copy(update=filled)

    @cached_property
    def input_files(self) -> dict[str, list[Path]]:
        """The files that are read, by what they are for."""
        study, files = self.study, {}
        for name, method in study.scenarios.items():
            if isinstance(method, FileSettings):
                files[f"scenario {name}"] = [method.path]
            elif study.is_gridded(name):
                files[f"scenario {name}"] = self.precipitation.files(method)
        files["geometry"] = self.precipitation.files(GaugesSettings())
        files["map"] = []
        with suppress(InputError):  # the map does without a DEM, and a method that needs one has said so above
            files["map"] += matching_files(study.predictors.dem) if study.predictors.dem else []
        if study.swat:
            files["map"] += [study.swat.rivers] if study.swat.rivers else []
            files["project"] = self.shipped_project.input_files
            files["executable"] = [self.executable] if self.executable else []
            files["targets"] = [file for each in study.calibration.targets for file in matching_files(each.path)]
            files["discharge"] = [entry.file for entry in study.discharge]
            other = self.other_calibration
            files["other run"] = [other.values_file, *filter(None, [other.samples])] if other else []
            files["weather"] = study.swat.weather.files() if study.swat.weather else []
            files |= {f"weather {name}": given.files() for name, given in study.scenario_weather.items()}
        return {purpose: paths for purpose, paths in files.items() if paths}

    @cached_property
    def input_keys(self) -> dict[str, str]:
        return {purpose: files_key(files) for purpose, files in self.input_files.items()}

    def read_file_scenario(self, method: FileSettings) -> pd.DataFrame:
        if (path := method.path) not in self._files:
            self._files[path] = hydro.read_forcing(path, self.shipped_project) if self.study.swat else read_series(path)
        return self._files[path]

    def scenario_key(self, name: str) -> str:
        """Return the key of a scenario that is not the project's own rain, and so depends on no simulated day."""
        study, method = self.study, self.study.scenarios[name]
        parts: list[object] = [
            name,
            method.model_dump(exclude={"fill_from", "day_ends"}),
            self.input_keys[f"scenario {name}"],
        ]
        parts.append(self.shipped_project.subbasins.index.tolist() if study.swat else None)
        if not study.is_gridded(name):
            return key_of(parts, len(CHANGES))
        parts += [study.products[product] for product in method.product_names]
        parts += [getattr(study.predictors, predictor) for predictor in method.predictor_names]
        parts += [
            study.gauge_source,
            study.subbasin_source,
            study.grid,
            self.cross_validation,
            study.seed,
        ]
        return key_of(parts, self.data_period, self.training_period, len(CHANGES))
