"""The answer's words, from tables written by hand."""

import numpy as np
import pandas as pd
import pytest

from suite.report.answer import answer, evidence
from tests.support.written_run import SCORES, rain_tables, run_of

A_LEADS = {"A": 0.8, "B": 0.6}
CLEARLY = [("A", "B", 0.2, 0.1, 0.3)]


def test_a_lead_counts_only_when_its_interval_leaves_out_zero_and_missing_checks_are_named(tmp_path):
    pairs = [("A", "B", -0.02, -0.05, 0.01), ("A", "C", 0.2, 0.1, 0.3), ("B", "C", 0.22, 0.1, 0.3)]
    run = run_of(tmp_path, {"A": 0.7, "B": 0.72, "C": 0.5}, pairs, {"uncalibrated": {"A": 0.1, "B": 0.2, "C": 0.3}})
    assert run.answer == [
        "Use B or A: they tie for the best daily flow at reach 7 in the validation period.",
        "B has NSE 0.72 (95% interval 0.62 to 0.82). A is 0.02 behind, which is not statistically significant.",
        "The advantage of B over C (by 0.22) is statistically significant.",
        "The ranking was not checked with other calibrated parameter sets, other seeds or fixed weather.",
        "The flows are those of SWAT2012 revision 692.",
    ]
    assert run.evidence == [
        "All scenarios share the parameters calibrated on A, which favours it.",
        "With the uncalibrated parameters, C passes the best of B and A by 0.10.",
    ]


def test_a_pair_listed_the_other_way_round_keeps_its_meaning(tmp_path):
    sentences = run_of(tmp_path, {"A": 0.6, "B": 0.8}, [("A", "B", -0.2, -0.3, -0.1)]).answer
    assert sentences[0].startswith("Use B: it gives the best daily flow")
    assert sentences[1] == "The advantage of B over A (by 0.20) is statistically significant."


@pytest.mark.parametrize("lead", [0.2, 0.01])
def test_a_lead_that_may_be_noise_or_may_be_large_is_no_tie(tmp_path, lead):
    headline = run_of(tmp_path, {"A": 0.8, "B": 0.8 - lead}, [("A", "B", lead, -0.1, 0.5)]).answer[0]
    assert headline.startswith("This record cannot show whether A or B gives the best daily flow")


def test_each_check_is_told_and_the_calibration_is_no_check_of_itself(tmp_path):
    sets = {"uncalibrated": {"A": 0.3, "B": 0.2}, "own A": A_LEADS, "own B": {"A": 0.7, "B": 0.75}}
    checks = {
        ("seed", "seed 2"): {"A": 0.7, "B": 0.705},
        ("seed", "seed 3"): A_LEADS,
        ("frozen weather", "weather of A"): {"A": 0.5, "B": 0.6},
    }
    upstream = pd.DataFrame([("A", "validation", 5, 0.4), ("B", "validation", 5, 0.7)], columns=SCORES)
    run = run_of(tmp_path, A_LEADS, CLEARLY, sets, checks, upstream=upstream)
    assert run.answer[0].endswith("(95% interval 0.70 to 0.90), but not in every check of the ranking.")
    assert run.answer[2:4] == [
        "Another scenario comes first with fixed weather and at reach 5.",
        "Treat the model with caution: its NSE is only 0.40 at reach 5; "
        "its NSE depends on the calibration's seed, from 0.70 to 0.80.",
    ]
    assert run.evidence[1:] == [
        "With other parameter sets, B passes A by 0.05, in 1 of 2 cases (calibrated on B).",
        "With each scenario calibrated on its own rain, A stays ahead of the others by 0.05.",
        "With other seeds, B is level with A, in 1 of 2 cases (seed 2).",
        "With fixed weather, B passes A by 0.10.",
        "At reach 5, B passes A by 0.30.",
    ]


@pytest.mark.parametrize("pair", [CLEARLY, [("A", "B", 0.2, -0.1, 0.3)]], ids=["significant", "within the noise"])
def test_no_tick_rests_on_a_tiny_lead_in_a_check(tmp_path, pair):
    run = run_of(tmp_path, A_LEADS, pair, checks={("seed", "seed 2"): {"A": 0.80002, "B": 0.8}})
    assert not [text for text, mark in [*answer(run), *evidence(run)] if mark == "holds" and "seeds" in text]
    assert ("That advantage disappears with other seeds." in run.answer) == (pair == CLEARLY)


def test_a_repeat_in_which_a_scenario_failed_counts_for_nothing(tmp_path):
    checks = {("seed", "seed 2"): {"A": np.nan, "B": 0.7}, ("frozen weather", "weather of A"): {"A": 0.7, "B": np.nan}}
    run = run_of(tmp_path, A_LEADS, CLEARLY, checks=checks)
    assert run.evidence[-1] == "This leaves out 2 repeats in which A or B has no score."
    assert run.answer[-2].endswith("not checked with other calibrated parameter sets, other seeds or fixed weather.")


def test_a_scenario_without_its_own_parameters_is_named(tmp_path):
    facts = {"checks": {"own_forcing": True, "frozen_weather": False}}
    run = run_of(tmp_path, A_LEADS, CLEARLY, {"own A": A_LEADS}, facts=facts)
    assert run.evidence[-1].startswith("No parameters could be calibrated on B, so")


@pytest.mark.parametrize(("days", "is_told"), [(365, True), (730, False)])
def test_a_lead_in_one_year_is_not_promised_for_others(tmp_path, days, is_told):
    assert ("may not hold in other years" in run_of(tmp_path, A_LEADS, CLEARLY, n=days).answer[1]) == is_told


@pytest.mark.parametrize(
    ("objective", "scores", "sentence"),
    [
        ("kge", {"A": 0.6, "B": 0.7}, "By KGE, for which the model was calibrated, B passes A by 0.10."),
        ("pbias", {"A": 2.0, "B": -9.0}, "By |PBIAS|, for which the model was calibrated, A stays ahead"),
        ("br2", None, "The model was calibrated for bR², but the ranking is by NSE."),
    ],
)
def test_another_objective_than_nse_has_its_say(tmp_path, objective, scores, sentence):
    run = run_of(tmp_path, A_LEADS, CLEARLY, objective=objective, other=scores)
    assert run.evidence[1].startswith(sentence) and run.answer[0].startswith("Use A") == (objective != "kge")


def test_a_tie_that_filling_made_is_told(tmp_path):
    filled = {"source": "B", "finding": "no rain in the validation period", "count": 245, "action": "filled from A"}
    quality = pd.DataFrame([filled | {"subject": "forcing"}])
    sentences = run_of(tmp_path, {"A": 0.8, "B": 0.8}, [("A", "B", 0, 0, 0)], quality=quality).answer
    assert "tie for" in sentences[0]
    assert sentences[-2] == "On 245 days of the validation period, B was filled from A."


@pytest.mark.parametrize(("engine", "is_needless"), [("embedded", True), ("SWAT+ executable, revision 62", False)])
def test_measured_weather_needs_no_fixing_but_that_of_swat_plus_is_unchecked(tmp_path, engine, is_needless):
    facts = {"engines": {"A": engine}, "checks": {"own_forcing": False, "frozen_weather": True}, "frozen_variables": []}
    run = run_of(tmp_path, A_LEADS, CLEARLY, facts=facts)
    assert ("none to fix" in " ".join(run.evidence)) == is_needless != ("or fixed weather" in " ".join(run.answer))


def test_a_short_record_a_poor_model_and_no_validation_are_all_told(tmp_path):
    run = run_of(tmp_path, {"A": 0.3, "B": 0.1}, [("A", "B", 0.2, np.nan, np.nan)], period="calibration")
    assert run.answer[0].startswith("No scenario gives satisfactory daily flow")
    assert "too short to test" in run.answer[1] and "No validation days" in run.answer[-2]


def test_one_scenario_is_not_called_the_best(tmp_path):
    assert run_of(tmp_path, {"A": 0.8}).answer[:-1] == [
        "A, the only scenario, gives daily flow at reach 7 in the validation period with NSE 0.80 "
        "(95% interval 0.70 to 0.90)."
    ]


def test_bias_low_flows_and_parameters_on_their_bounds_are_in_the_opening(tmp_path):
    kinds = [("bound", "CN2"), ("bound", "ESCO"), ("low flow", "median flow"), ("no effect", "SURLAG")]
    diagnostics = pd.DataFrame(kinds, columns=["kind", "subject"])
    run = run_of(tmp_path, {"A": 0.8}, objective="pbias", other={"A": 27.5}, diagnostics=diagnostics)
    assert run.answer[1] == (
        "Treat the model with caution: it gives 28% too little flow in the calibration period and 28% too little flow "
        "in the validation period; it misses the observed median flow by more than a factor of two; "
        "the calibration left 2 parameters at an end of the range."
    )


RAW, TREES = {"method": "raw", "products": ["SAT"]}, {"method": "xgboost", "products": ["SAT"]}


@pytest.mark.parametrize(
    ("rain", "flow", "share", "told"),
    [
        ((0.5, 1.5), (0.1, 0.3), 0.2, "improved the rain (RMSE 4.00 against 5.00 mm), and improved the flow (NSE 0.80"),
        ((0.5, 1.5), (-0.1, 0.3), 0.9, "5.00 mm), mostly by shifting it in time, and made no significant difference"),
        ((-0.5, 1.5), (-0.1, 0.3), 0.9, "difference to the rain (RMSE 4.00 against 5.00 mm) or the flow (NSE 0.80"),
        ((np.nan, np.nan), (-0.3, -0.1), 0, "this record cannot test (RMSE 4.00 against 5.00 mm), and made the flow w"),
    ],
)
def test_a_correction_is_judged_against_its_raw_product_for_rain_and_for_flow(tmp_path, rain, flow, share, told):
    tables = rain_tables({"A": 4.0, "B": 5.0}, [("B", "A", 1.0, *rain)])
    gains = pd.DataFrame([{"scenario": "A", "period": "validation", "raw_rmse": 5.0, "share": share}])
    run = run_of(tmp_path, A_LEADS, [("A", "B", 0.2, *flow)], methods={"A": TREES, "B": RAW}, alignment=gains, **tables)
    [sentence] = [each for each in run.answer if each.startswith("Compared with raw SAT, A ")]
    assert told in sentence


def test_without_a_raw_scenario_the_effect_on_flow_is_unknown_and_many_corrections_are_grouped(tmp_path):
    names = list("ABCDE")
    pairs = [(name, "raw SAT (baseline)", -1.0, -1.5, -0.5) for name in names]
    tables = rain_tables(dict.fromkeys(names, 4.0) | {"raw SAT (baseline)": 5.0}, pairs)
    run = run_of(tmp_path, dict.fromkeys(names, 0.8), methods=dict.fromkeys(names, TREES), **tables)
    [sentence] = [each for each in run.answer if each.startswith("Compared")]
    assert sentence.startswith("Compared with raw SAT, each of A, B, C, D and E improved the rain. The effect on")
    assert sum("(RMSE 4.00 against 5.00 mm)" in each for each in run.evidence) == 5


def test_a_merge_that_the_satellite_did_not_help_says_so_wherever_it_is_named(tmp_path):
    methods = {"GAUGES": {"method": "gauges"}, "MERGED": {"method": "merge", "products": ["SAT"]}}
    quality = pd.DataFrame([{"source": "MERGED", "subject": "model", "finding": "-", "action": "-"}])
    tables = rain_tables({"GAUGES": 4.26, "MERGED": 4.24}, [("GAUGES", "MERGED", 0.02, -0.15, 0.22)])
    pairs = [("GAUGES", "MERGED", -0.001, -0.02, 0.02)]
    run = run_of(
        tmp_path, {"GAUGES": 0.8, "MERGED": 0.801}, pairs, home=["GAUGES"], methods=methods, quality=quality, **tables
    )
    text = " ".join([*run.answer, *run.evidence])
    assert text.count("MERGED") == text.count("MERGED (satellite added nothing)") >= 4
    assert "cannot show whether MERGED (satellite added nothing) or GAUGES has the smallest daily error" in text


def test_the_undercatch_correction_is_judged_by_the_flow(tmp_path):
    methods = {name: {"method": "gauges", "undercatch": name == "A"} for name in "AB"}
    run = run_of(tmp_path, A_LEADS, CLEARLY, methods=methods, gauges={"undercatch": {"shield": "unshielded"}})
    assert "the undercatch correction of A improved the flow (NSE 0.80 against 0.60)." in run.answer[-2]


def test_a_scenario_that_loses_to_the_gauges_or_on_unseen_days_is_not_praised(tmp_path):
    tables = rain_tables({"A": 4.0, "B": 5.0, "gauges (baseline)": 3.0}, [("A", "B", -1.0, -1.5, -0.5)], "all")
    unseen = rain_tables({"A": 6.0, "B": 5.0}, period="unseen-days")["precipitation"]
    tables["precipitation"] = pd.concat([tables["precipitation"], unseen])
    assert run_of(tmp_path, A_LEADS, CLEARLY, **tables).evidence[-3:] == [
        "At held-out rain gauges, A has the smallest daily error: RMSE 4.00 mm, with correlation 0.50.",
        "No scenario beats gauges (baseline), with RMSE 3.00 mm.",
        "On days that its model never saw either, the RMSE of A is 6.00 mm, and that of B 5.00 mm.",
    ]


def test_the_opening_counts_the_reaches_at_which_another_scenario_wins(tmp_path):
    rows = [(name, "validation", reach, nse) for reach in (1, 2, 3) for name, nse in (("A", 0.8), ("B", 0.3 * reach))]
    run = run_of(tmp_path, A_LEADS, CLEARLY, upstream=pd.DataFrame(rows, columns=SCORES))
    assert run.answer[2] == "Another scenario comes first at the other gauged reaches (in 1 of 3 cases)."


@pytest.mark.parametrize(
    ("repeat", "doubt"),
    [
        ({"A": 0.7, "B": 0.7, "C": 0.8}, "Another scenario comes first with other seeds."),
        ({"A": 0.8, "B": 0.4, "C": 0.3}, "The scores of A and B are far apart with other seeds."),
    ],
)
def test_a_tie_that_fails_a_check_is_no_advice_to_use_either(tmp_path, repeat, doubt):
    pairs = [("A", "B", 0.01, -0.02, 0.04), ("A", "C", 0.2, 0.1, 0.3)]
    run = run_of(tmp_path, {"A": 0.8, "B": 0.79, "C": 0.6}, pairs, checks={("seed", "seed 2"): repeat})
    assert run.answer[0].startswith("A and B tie for") and "but not in every check" in run.answer[0]
    assert doubt in run.answer


def test_the_errors_of_many_close_scenarios_are_given_as_a_range(tmp_path):
    rmse = {name: 4 + number / 100 for number, name in enumerate("ABCDEFG")}
    run = run_of(tmp_path, dict.fromkeys(rmse, 0.8), **rain_tables(rmse))
    assert run.evidence[-1].endswith("Their RMSE is 4.00 to 4.06 mm.")
