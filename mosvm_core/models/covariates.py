"""The baseline that uses no scan and no measurement: sex, age, IQ and site alone."""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from mosvm_core.datasets import Dataset
from mosvm_core.errors import NotApplicable
from mosvm_core.features import fit_table_encoder
from mosvm_core.models.method import Fitted, Method
from mosvm_core.models.tuning import decision_scores
from mosvm_core.progress import Progress
from mosvm_core.selection.problem import Problem


def _obstacle(dataset: Dataset) -> str | None:
    if (dataset.covariates.nunique() > 1).any():
        return None
    return "The data has no sex, age, IQ or site that differs between people."


def _fit(problem: Problem, progress: Progress) -> Fitted:
    table, train = problem.dataset.covariates, problem.train
    table = table.loc[:, table.iloc[train].nunique() > 1]
    if table.columns.empty:
        raise NotApplicable("Sex, age, IQ and site are the same for everyone in the training rows.")
    X = fit_table_encoder(table, train).transform(table, np.arange(len(table)))
    X = StandardScaler().fit(X[train]).transform(X)
    model = LogisticRegression(class_weight="balanced").fit(X[train], problem.y[train])
    return Fitted(lambda rows: decision_scores(model, X[rows]), ", ".join(table.columns), estimator=model)


METHOD = Method(
    "covariates",
    "Covariates alone",
    "Balanced logistic regression on whichever of sex, age, IQ and site exist, and nothing else.",
    _fit,
    _obstacle,
)
