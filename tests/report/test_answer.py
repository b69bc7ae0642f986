"""The answer's words, from tables written by hand."""

import numpy as np
import pandas as pd
import yaml

from suite.report import summarize_run
from suite.tables import write_table


def answer_to(folder, nse, pairs, uncalibrated, synthetic=False):
    """Reach 7 ranks. Reach 5 and the calibration period tell the opposite, and must not be heard."""
    gauges = [{"reach": 5, "role": "validate", "weight": 9}, {"reach": 7, "role": "calibrate", "weight": 1}]
    study = {"synthetic": synthetic, "discharge": gauges, "calibration": {"forcing": "A"}}
    (folder / "study.yaml").write_text(yaml.safe_dump(study))
    cases = [("calibration", 7, -1), ("validation", 5, -1), ("validation", 7, 1)]
    runoff = pd.DataFrame(
        [(name, period, reach, sign * score) for period, reach, sign in cases for name, score in nse.items()],
        columns=["scenario", "period", "reach", "nse"],
    )
    write_table(runoff.assign(nse_low=runoff.nse - 0.1, nse_high=runoff.nse + 0.1), folder / "tables/runoff.csv")
    matrix = runoff.assign(parameter_set="uncalibrated", nse=runoff.scenario.map(uncalibrated))
    write_table(matrix, folder / "tables/matrix.csv")
    differences = pd.DataFrame(pairs, columns=["first", "second", "difference", "low", "high"])
    write_table(differences.assign(period="validation", reach=7), folder / "tables/differences.csv")
    return summarize_run(folder)


def test_a_lead_counts_only_when_its_interval_leaves_out_zero(tmp_path):
    pairs = [("A", "B", -0.02, -0.05, 0.01), ("A", "C", 0.2, 0.1, 0.3), ("B", "C", 0.22, 0.1, 0.3)]
    assert answer_to(tmp_path, {"A": 0.7, "B": 0.72, "C": 0.5}, pairs, {"A": 0.1, "B": 0.2, "C": 0.3}) == [
        "B and A tie for the best daily flow at reach 7 in the validation period.",
        "B is highest, with NSE 0.72 (95% interval 0.62 to 0.82).",
        "Its lead over A (by 0.02) is within the noise: this record cannot tell them apart.",
        "Its lead over C (by 0.22) is more than noise.",
        "All scenarios share the parameters calibrated on A, which favours it. Without calibration C comes first.",
    ]


def test_a_pair_listed_the_other_way_round_keeps_its_meaning(tmp_path):
    sentences = answer_to(tmp_path, {"A": 0.6, "B": 0.8}, [("A", "B", -0.2, -0.3, -0.1)], {"A": 0.1, "B": 0.2})
    assert sentences[0].startswith("B gives the best daily flow")
    assert sentences[1] == "Its lead over A (by 0.20) is more than noise."
    assert sentences[2].endswith("B also comes first.")


def test_a_short_record_a_poor_model_and_synthetic_data_are_all_told(tmp_path):
    pairs = [("A", "B", 0.2, np.nan, np.nan)]
    text = " ".join(answer_to(tmp_path, {"A": 0.3, "B": 0.1}, pairs, {"A": 0.1, "B": 0.0}, synthetic=True))
    assert "too short to say" in text and "No scenario passes NSE 0.5" in text and "synthetic" in text
