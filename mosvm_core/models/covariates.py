"""The baseline that uses no scan and no measurement: sex, age, IQ and site alone."""

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from mosvm_core.datasets import Dataset
from mosvm_core.errors import NotApplicable
from mosvm_core.models.method import Fitted, Method
from mosvm_core.progress import Progress
from mosvm_core.selection.problem import Problem


def _obstacle(dataset: Dataset) -> str | None:
    if (dataset.covariates.nunique() > 1).any():
        return None
    return "The data has no sex, age, IQ or site that differs between people."


def _design(covariates: pd.DataFrame, train: np.ndarray) -> np.ndarray:
    """Everyone's covariates as numbers. Levels, fill-ins and scales come from the training rows."""
    columns = []
    for name, column in covariates.items():
        known = column.iloc[train].dropna()
        if known.nunique() < 2:
            continue
        if name != "site" and pd.api.types.is_numeric_dtype(column):
            columns.append(column.fillna(known.median()).to_numpy(float))
        else:
            columns += [column.isin([level]).to_numpy(float) for level in known.unique()]
    if not columns:
        raise NotApplicable("Sex, age, IQ and site are the same for everyone in the training rows.")
    X = np.column_stack(columns)
    return StandardScaler().fit(X[train]).transform(X)


def _fit(problem: Problem, progress: Progress) -> Fitted:
    covariates = problem.dataset.covariates
    X = _design(covariates, problem.train)
    model = LogisticRegression(class_weight="balanced").fit(X[problem.train], problem.y[problem.train])
    used = [str(name) for name, count in covariates.iloc[problem.train].nunique().items() if count > 1]
    return Fitted(
        lambda rows: X[rows] @ model.coef_[0] + model.intercept_[0], ", ".join(used), estimator=model
    )


METHOD = Method(
    "covariates",
    "Covariates alone",
    "Balanced logistic regression on whichever of sex, age, IQ and site exist, and nothing else.",
    _fit,
    _obstacle,
)
