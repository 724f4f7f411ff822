"""Are the T-SVM's intervals and p-values right? `python -m benchmarks.calibration [intervals] [null]`.

All data here is simulated: 100 people, 30 of them cases, with 10 Gaussian columns.
"""

import sys

import numpy as np
import pandas as pd

from benchmarks.common import print_row
from mosvm_core.datasets import Dataset
from mosvm_core.evaluation import Plan, validate
from mosvm_core.models.registry import METHODS
from mosvm_core.progress import silent
from mosvm_core.selection.problem import Problem
from mosvm_core.statistics.metrics import METRIC_NAMES, measure


def simulated(rng, n, effect):
    y = np.arange(n) % 10 < 3
    X = rng.normal(size=(n, 10)) + np.outer(y, np.arange(10) < 2) * effect
    return Dataset("simulated", "table", pd.DataFrame(X).add_prefix("x"), y, np.arange(n).astype(str))


def truth(rng, effect, runs):
    """The mean figures, on 2,000 new people, of T-SVMs trained on as many people as a fold has."""
    rates = []
    for _ in range(runs):
        dataset, new = simulated(rng, 2080, effect), np.arange(80, 2080)
        problem = Problem(dataset, dataset.y, np.arange(80), new[:0])
        rates.append(measure(dataset.y[new], METHODS["tsvm"].fit(problem, silent).score(new)).rates())
    return pd.DataFrame(rates).mean()


def validations(rng, runs, effect, **choices):
    plans = (Plan(("tsvm",), seed=seed, **choices) for seed in range(runs))
    return [validate(simulated(rng, 100, effect), plan, jobs=1, resume=False).lead for plan in plans]


def intervals(rng, runs=100):
    print_row("true g-mean", *(f"{title} covered" for title in METRIC_NAMES.values()))
    for effect in (0.0, 1.0):
        true, leads = truth(rng, effect, runs), validations(rng, runs, effect)
        covered = [[m.low <= true[name] <= m.high for name, m in lead.metrics.items()] for lead in leads]
        print_row(true["g_mean"], *np.mean(covered, axis=0))


def null(rng, runs=300):
    leads = validations(rng, runs, 0.0, folds=2, repeats=1, permutations=9)
    p_values = np.array([lead.chance.p_value for lead in leads])
    print_row("on noise, p is at most", 0.1, 0.2, 0.5)
    print_row("share of runs", *(np.mean(p_values <= level) for level in (0.1, 0.2, 0.5)))


if __name__ == "__main__":
    parts = {"intervals": intervals, "null": null}
    for name in sys.argv[1:] or parts:
        parts[name](np.random.default_rng(0))
