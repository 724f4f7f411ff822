"""Simulated tables, and a method quick enough to validate hundreds of times."""

import numpy as np
import pandas as pd

from mosvm_core.datasets import Dataset
from mosvm_core.models.method import Fitted, Method


def cohort(n=60, cases=20, width=4, effect=1.5, seed=0, people=False, **fields):
    """Gaussian columns, of which the first is `effect` higher in cases."""
    rng = np.random.default_rng(seed)
    y = fields.pop("y", rng.permutation(np.arange(n) < cases))
    X = rng.normal(size=(len(y), width))
    X[:, 0] += effect * y
    if people:
        fields["covariates"] = pd.DataFrame(
            {
                "sex": rng.choice(["F", "M"], len(y)),
                "age": rng.uniform(7, 17, len(y)).round(1),
                "site": rng.choice(["A", "B", "C"], len(y)),
            }
        )
    samples = pd.DataFrame(X).add_prefix("x")
    return Dataset("simulated", "table", samples, y, np.arange(len(y)).astype(str), simulated=True, **fields)


def centroid_rule(X, y):
    """The weights and intercept of the nearest-centroid classifier."""
    case, control = X[y].mean(axis=0), X[~y].mean(axis=0)
    return case - control, (control @ control - case @ case) / 2


def fit_centroid(problem, progress):
    weights, intercept = centroid_rule(problem.matrix(problem.train), problem.y[problem.train])
    return Fitted(lambda rows: problem.matrix(rows) @ weights + intercept)


def register(monkeypatch, name="centroid", fit=fit_centroid, **fields):
    """For runs with jobs=1: other processes do not see it."""
    from mosvm_core.models.registry import METHODS

    monkeypatch.setitem(METHODS, name, Method(name, name.title(), "", fit, **fields))
