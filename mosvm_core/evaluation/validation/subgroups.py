"""For whom a method fails: its held-out calls by sex, age band and site."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from mosvm_core.datasets import Dataset
from mosvm_core.evaluation.validation.outer_folds import rows_of
from mosvm_core.evaluation.validation.plan import MAX_FOLDS
from mosvm_core.evaluation.validation.record import Subgroup
from mosvm_core.statistics.estimates import fisher_p, holm, wilson
from mosvm_core.statistics.questions import share_right

AGE_BANDS = 3


def subgroups(dataset: Dataset, scores: np.ndarray) -> tuple[Subgroup, ...]:
    """Sensitivity and specificity in each subgroup. A person counts once, however often held out."""
    right, held = share_right(dataset.y, scores), rows_of(dataset)

    def rate_and_people(rows: np.ndarray) -> tuple[float, float]:
        rate = float(right[rows].mean()) if rows.any() else np.nan
        return rate, rows.sum() * held.row_worth(rows, np.where(rows, right - rate, 0))

    found = []
    for factor, levels in _factors(dataset).items():
        for cases, level in product((True, False), levels.categories):
            judged = (dataset.y == cases) & ~np.isnan(right)
            if (inside := judged & (levels == level)).any():
                (rate, n), (others, m) = rate_and_people(inside), rate_and_people(judged & ~inside)
                p_value = fisher_p(m * others, m * (1 - others), n * rate, n * (1 - rate)) if m else 1.0
                found.append(
                    Subgroup(factor, str(level), cases, int(inside.sum()), wilson(rate, n), others, p_value)
                )
    corrected = holm([subgroup.p_value for subgroup in found])
    return tuple(replace(subgroup, p_value=p) for subgroup, p in zip(found, corrected, strict=True))


def _factors(dataset: Dataset) -> dict[str, pd.Categorical]:
    factors = {}
    for name in ("sex", "age", "site"):
        if name not in dataset.covariates or dataset.covariates[name].nunique() < 2:
            continue
        column = dataset.covariates[name]
        numeric = pd.api.types.is_numeric_dtype(column)
        if name == "age" and numeric and column.nunique() > AGE_BANDS:
            bands = pd.qcut(column.rank(method="average"), AGE_BANDS, duplicates="drop")
            levels = pd.Categorical(bands).remove_unused_categories()
            spans = column.groupby(bands, observed=True).agg(["min", "max"]).to_numpy()
            levels = levels.rename_categories([f"{low:g} to {high:g}" for low, high in spans])
        else:
            levels = pd.Categorical(column)
        if 2 <= len(levels.categories) <= MAX_FOLDS:
            unknown = levels.isna().any() and "not recorded" not in levels.categories
            factors[name] = (
                levels.add_categories("not recorded").fillna("not recorded") if unknown else levels
            )
    return factors
