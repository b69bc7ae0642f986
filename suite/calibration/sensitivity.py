"""Which parameters matter."""

import numpy as np
import pandas as pd
from scipy.special import stdtr


def t_statistics(sets: pd.DataFrame, goals: pd.Series) -> pd.DataFrame:
    """Regress the goal on all parameters at once, and return each one's ``t_stat`` and two-sided ``p_value``.

    Rows are indexed by ``parameter``, the most sensitive first. Failed runs (NaN) and fixed parameters are left out.
    With too few runs to leave a degree of freedom, the values are NaN.
    """
    scored = goals.dropna()
    varied = sets.loc[scored.index, sets.nunique() > 1]
    freedom = len(scored) - varied.shape[1] - 1
    statistic = np.full(varied.shape[1], np.nan)
    if freedom > 0:
        # Centring stands for the intercept, and scaling keeps GWQMN and CH_N2 comparable in rounding.
        design, response = ((varied - varied.mean()) / varied.std()).to_numpy(), (scored - scored.mean()).to_numpy()
        inverse = np.linalg.pinv(design.T @ design)
        slopes = inverse @ (design.T @ response)
        variance = np.sum((response - design @ slopes) ** 2) / freedom
        with np.errstate(all="ignore"):
            statistic = slopes / np.sqrt(variance * np.diag(inverse))
    table = pd.DataFrame({"t_stat": statistic, "p_value": 2 * stdtr(freedom, -np.abs(statistic))}, varied.columns)
    return table.rename_axis("parameter").sort_values("t_stat", key=np.abs, ascending=False, kind="stable")
