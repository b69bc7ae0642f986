"""The key of every step. A step is looked at again when its key changes.

Most steps are then made again. A calibration or a scenario is made again only if its `basis` has changed too.
"""

from suite.calibration import SearchSettings
from suite.runs.basis import CHANGES
from suite.study.fingerprints import code_key, files_key, key_of, report_key
from suite.study.plan.basis import idle_in_checks
from suite.study.plan.ranges import earlier_table
from suite.study.plan.steps import calibration_scenarios, reference_scenario, repeats
from suite.study.plan.timeline import Timeline
from suite.study.settings.study import Study


def step_keys(timeline: Timeline) -> dict[str, str]:
    """Return the key of every step that the study has."""
    study, inputs = timeline.study, timeline.inputs
    files, filled = inputs.input_keys, inputs.filled_study
    rain = {name: _scenario_key(timeline, name) for name in study.scenarios}
    scenarios = {
        name: key_of(
            [(rain[each], inputs.hours_to_move(each)) for each in study.rain_sources(name)],
            study.periods,
            inputs.weather_key(name),
        )
        for name in study.scenarios
    }
    observed = (
        filled.discharge,
        files.get("discharge"),
        study.periods,
        study.calibration.targets,
        files.get("targets"),
    )
    project = (inputs.shipped_project.revision, inputs.shipped_project.value_limits) if study.swat else ()
    keys = {"study": key_of(filled.as_yaml()), "project": key_of("project", files.get("project"), *project)}
    keys |= {f"scenario {name}": key for name, key in rain.items()}
    keys |= {f"forcing {name}": key_of(key, code_key("study", "precip")) for name, key in scenarios.items()}
    remarks = [vars(remark) for remark in inputs.shipped_project.remarks()] if study.swat else []
    keys["precipitation"] = key_of(scenarios, observed, remarks, files.get("geometry"), code_key("study", "precip"))
    if study.swat:
        model = (files["project"], files.get("executable"), study.swat.engine, timeline.period)
        taken = [files["other run"], inputs.given_calibration[1]] if inputs.other_calibration else []
        # A scenario takes the reference's rain on the days that it lacks.
        lent = scenarios[reference_scenario(study)]
        scenarios = {name: key_of(key, lent) if timeline.borrows(name) else key for name, key in scenarios.items()}
        keys |= _simulation_keys(filled, key_of(model, *taken, *project, observed), scenarios)
    reaches = [gauge.reach for gauge in filled.discharge]
    keys["map"] = key_of([files.get(each) for each in ("geometry", "map", "project")], reaches, code_key("study"))
    return keys | {"report": key_of(keys, report_key())} | _figure_keys(study, keys)


def _scenario_key(timeline: Timeline, name: str) -> str:
    if not timeline.study.is_own_rain(name):
        return timeline.inputs.scenario_key(name)
    project, is_filled = timeline.inputs.input_keys["project"], bool(timeline.study.scenarios[name].fill_from)
    return key_of(name, project, timeline.period, is_filled, timeline.project.revision, len(CHANGES))


def _simulation_keys(study: Study, basin: str, scenarios: dict[str, str]) -> dict[str, str]:
    """Return each step's key, in the order that they run.

    Args:
        study: With the defaults that come from its inputs.
        basin: The key of the project, its engine, its days and its observed flow.
        scenarios: The key of each scenario's rain.
    """
    settings, model = study.calibration, key_of(basin, len(CHANGES))
    code = code_key("study", "hydro", "calibration")
    checks, has_executable = settings.checks, bool(study.swat and study.swat.executable)
    search = settings.model_dump(include={*SearchSettings.model_fields, "parameters", "timing", "limits", "nested"})
    search["stated"] = sorted(settings.model_fields_set - {"checks", *idle_in_checks(has_executable)})
    search["values"] = settings.values and files_key([settings.values])
    search["first_sample"] = settings.first_sample and files_key([settings.first_sample])
    search["start"] = settings.continue_from and files_key([earlier_table(settings.continue_from, "best")])
    search_of_checks = {key: value for key, value in search.items() if key not in idle_in_checks(has_executable)}

    def calibration_key(step: str, names: tuple[str, ...], seed: int) -> str:
        used = search if step == "calibration" else search_of_checks
        return key_of(step, model, [scenarios[name] for name in names], used, seed)

    if not settings.needs_forcing:
        shared = key_of(model, code, scenarios[reference_scenario(study)], search["values"], settings.timing)
    else:
        shared = calibration_key("calibration", calibration_scenarios(study), study.seed)
    keys = {"calibration": shared} | {f"flow {name}": key_of(shared, key, code) for name, key in scenarios.items()}
    keys |= {
        each.step: key_of(calibration_key(each.step, each.scenarios, each.seed), shared)
        for each in repeats(study, checks)
    }
    return keys | {"comparison": key_of(keys, checks, study.seed)}


def _figure_keys(study: Study, steps: dict[str, str]) -> dict[str, str]:
    """Return the keys of the report's figures that a further scenario can leave as they are, from the other steps'."""
    places = {name: place for place, name in enumerate(study.scenarios)}  # they give the colours
    look = study.synthetic, report_key()
    gridded = [(place, steps[f"scenario {name}"]) for name, place in places.items() if study.is_gridded(name)]
    keys = {"figures of the precipitation": key_of(look, gridded, study.periods, steps["map"])}
    if "calibration" in steps:
        keys["figures of the calibration"] = key_of(look, places[reference_scenario(study)], steps["calibration"])
    return keys
