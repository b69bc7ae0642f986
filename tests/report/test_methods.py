"""The methods section and its references, of the synthetic run that release 0.1.0 made."""

import re

import pytest

import suite
from suite.report.methods.references import known_references


@pytest.fixture
def run(format_1):
    return suite.open_run(format_1)


def test_no_setting_is_pasted(run):
    assert not re.search(r"[a-z]_[a-z]|[][{}]|: (true|false|null)", " ".join(run.methods.values()))


def test_the_list_and_the_bibtex_hold_just_the_works_that_the_text_cites(run):
    cited = set(re.findall(r"([A-Z]\w+)(?: et al\.| and \w+)?, (\d{4})[;)]", " ".join(run.methods.values())))
    assert {("Nash", "1970"), ("Abbaspour", "2004"), ("Chen", "2016")} <= cited and ("Tolson", "2007") not in cited
    assert {re.match(r"(\w+),.*?\((\d{4})\)", each).groups() for each in run.references} == cited
    assert set(re.findall(r"@\w+\{(\w+),", run.bibtex)) == {f"{name.lower()}{year}" for name, year in cited}
    assert "Journal of Hydrology, 10, 282–290. https://doi.org/10.1016/0022-1694(70)90255-6" in " ".join(run.references)


@pytest.mark.parametrize("reference", known_references().values(), ids=lambda each: each.key)
def test_each_entry_is_plain_bibtex_with_a_doi(reference):
    assert re.fullmatch(r"@\w+\{\w+,\n(  \w+ = \{[^&%#$_]+\},\n)+\}\n", reference.bibtex) and reference.bibtex.isascii()
    assert re.fullmatch(r"10\.\d{4,5}/\S+", reference.doi)


def test_the_gauges_settings_become_sentences(run):
    undercatch = {"shield": {"A": "single-alter"}, "wind_height": 10, "gauge_height": 1.5}
    quality = {"false_zeros": "drop", "incomplete": "flag", "completeness": 0.9}
    run.study["gauges"] |= {"undercatch": undercatch, "quality": quality, "day_ends": "10:00 UTC next day"}
    run.study["products"]["SAT"]["align"] = 11.0
    for sentence in (
        "at 6 rain gauges, with days that end at 10:00 UTC next day.",
        "Quality control removed impossible values and months of false zeros.",
        "It flagged but kept any gauges with under 90% of their days.",
        "The readings of A were corrected for wind-induced undercatch by the WMO-SPICE transfer functions for gauges",
        "for wind measured at 10 m and an orifice at 1.5 m.",
        "Its days were shifted to end 11 hours later, with those of the gauges.",
    ):
        assert sentence in run.methods["Data"]


def test_a_notebook_shows_the_answer_and_the_ranking_as_text(run):
    run.study["name"] = "<script>"
    view = run._repr_html_()
    assert run.answer[0] in view and "is synthetic" in view and "<script>" not in view
    assert re.findall(r"<tr><th>(\w+)</th><td>([\d.]+)", view)[0] == ("OBS", "0.92")
