"""For whom a method fails: its held-out calls by sex, age band and site."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mosvm_core.datasets import Dataset
from mosvm_core.evaluation.statistics.inference import holm, share_right, wilson
from mosvm_core.evaluation.validation.plan import MAX_FOLDS
from mosvm_core.evaluation.validation.record import Subgroup

AGE_BANDS = 3


def subgroups(dataset: Dataset, scores: np.ndarray) -> tuple[Subgroup, ...]:
    """Sensitivity and specificity in each subgroup. A person counts once, however often held out."""
    right = share_right(dataset.y, scores)
    found = []
    for factor, levels in _factors(dataset).items():
        for cases in (True, False):
            judged = (dataset.y == cases) & ~np.isnan(right)
            worth = _worth_of_a_row(right[judged], None if dataset.groups is None else dataset.groups[judged])
            for level in levels.categories:
                inside, outside = right[judged & (levels == level)], right[judged & (levels != level)]
                if not len(inside):
                    continue
                rate = wilson(inside.mean(), worth * len(inside))
                others = float(outside.mean()) if len(outside) else np.nan
                p_value = _p_worse(inside, outside, worth)
                found.append(Subgroup(factor, str(level), cases, len(inside), rate, others, p_value))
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


def _worth_of_a_row(right: np.ndarray, groups: np.ndarray | None) -> float:
    """How much of an independent person a row is, where rows of one group succeed and fail together."""
    if groups is None or not len(right):
        return 1.0
    residuals = right - right.mean()
    together = (np.bincount(pd.factorize(groups)[0], residuals) ** 2).sum()
    return min(1.0, float((residuals**2).sum() / together)) if together > 0 else 1.0


def _p_worse(inside: np.ndarray, outside: np.ndarray, worth: float) -> float:
    """Fisher's one-sided exact test that fewer are called rightly inside than outside."""
    from scipy.stats import hypergeom  # takes a second, which the workers' start should not wait for

    n_inside, n_outside, right_inside, right_outside = (
        round(worth * count) for count in (len(inside), len(outside), inside.sum(), outside.sum())
    )
    if not n_inside or not n_outside:
        return 1.0
    return float(hypergeom.cdf(right_inside, n_inside + n_outside, right_inside + right_outside, n_inside))
