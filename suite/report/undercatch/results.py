"""The folder that ``swatsuite undercatch fit`` or ``transfer`` wrote, and what it says in a few sentences."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from suite.errors import InputError
from suite.report.words import SYNTHETIC, number
from suite.tables import read_written

METHODS = {
    "uncorrected": "Uncorrected",
    "published": "Published function",
    "refit": "Refitted function",
    "xgboost": "XGBoost",
}
FEATURES = {"measured": "Measured amount", "wind": "Wind at the gauge", "temperature": "Air temperature"}
IN_A_SENTENCE = {"refit": "the refitted function", "xgboost": "XGBoost"}


@dataclass(frozen=True)
class Results:
    """``summary`` is ``results.json`` and ``model`` the description of the model that was trained on every site."""

    summary: dict[str, Any]
    model: dict[str, Any]
    scores: pd.DataFrame
    validation: pd.DataFrame
    shap: pd.DataFrame
    selection: pd.DataFrame

    @classmethod
    def read(cls, folder: Path) -> "Results":
        try:
            summary, model = (json.loads((folder / name).read_bytes()) for name in ("results.json", "model/model.json"))
            names = ("scores", "validation", "shap", "model/selection")
            scores, validation, shap, selection = (read_written(folder / f"{name}.csv") for name in names)
        except (OSError, ValueError) as error:
            remedy = "Name a folder that 'swatsuite undercatch fit' or 'transfer' wrote."
            raise InputError("The folder has no complete results.", folder, None, remedy) from error
        return cls(summary, model, scores, validation.assign(time=pd.to_datetime(validation["time"])), shap, selection)

    @property
    def sites(self) -> list[str]:
        return list(self.summary["sites"])

    @property
    def methods(self) -> list[str]:
        return [method for method in METHODS if method in self.validation]

    @property
    def synthetic(self) -> bool:
        return self.model["settings"]["synthetic"]

    def answer(self) -> list[str]:
        """Return the sentences that open the report."""
        scores = self.scores.set_index(["trained_on", "site", "method"]).sort_index()
        sentences = []
        for site in self.sites:
            own = scores.loc[site, site]
            gauge, refit, trees = (
                f"a bias of {number(own.at[method, 'rb'], 1)}% and an RMSE of {number(own.at[method, 'rmse'], 3)} mm"
                for method in ("uncorrected", "refit", "xgboost")
            )
            sentences.append(
                f"At {site}, in validation, the gauge has {gauge}. The refitted function leaves {refit}, and XGBoost"
                f" {trees}."
            )
        if len(self.sites) > 1:
            rmse = scores["rmse"].unstack().query("trained_on != site and trained_on in @self.sites")
            sentences.insert(
                0,
                f"Moved to another site, XGBoost has a lower RMSE than the refitted function in"
                f" {(rmse['xgboost'] < rmse['refit']).sum()} of {len(rmse)} pairs, and than the uncorrected gauge in"
                f" {(rmse['xgboost'] < rmse['uncorrected']).sum()}.",
            )
        preferred = IN_A_SENTENCE[self.model["preferred"]]
        sentences.append(f"'apply' will use {preferred}, which had the lower cross-validated error in training.")
        return [*sentences, SYNTHETIC] if self.synthetic else sentences
