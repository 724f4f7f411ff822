"""Nested validation on Peking-joint: `python -m benchmarks.validate [plain] [cores]`.

`plain` times the same nested run built from nilearn, scikit-learn and one `linprog` call a ray, on one core.
`cores` times two cores against one, and needs a quiet machine.
"""

import os
import sys
import time
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from unittest.mock import patch

import numpy as np
from nilearn.connectome import ConnectivityMeasure, sym_matrix_to_vec
from scipy.optimize import linprog
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from threadpoolctl import threadpool_limits

from benchmarks.common import cpu_timed, print_row, timed
from benchmarks.front import adhd
from benchmarks.front_baselines import constraints, ray_programme
from mosvm_core import compute_front
from mosvm_core.digest import digest
from mosvm_core.evaluation import Plan, validate
from mosvm_core.evaluation.validation.outer_folds import lay_out
from mosvm_core.front import one_core
from mosvm_core.selection.columns import Columns
from mosvm_core.selection.problem import PlainProblem
from mosvm_core.selection.procedure import Procedure
from mosvm_core.selection.rankings import blend
from mosvm_core.selection.settings import Settings
from mosvm_core.statistics.metrics import measure


def log_connections(matrices):
    values, vectors = np.linalg.eigh(matrices)
    logarithms = (vectors * np.log(values)[:, None]) @ vectors.mT
    return sym_matrix_to_vec(logarithms, discard_diagonal=True)


class PlainlyMade(PlainProblem):
    """Each fold's matrices come from nilearn and scikit-learn."""

    @cached_property
    def pipeline(self):
        return make_pipeline(
            ConnectivityMeasure(kind="correlation"),
            FunctionTransformer(log_connections),
            PCA(len(self.train) - 1, svd_solver="full"),
        )

    @cached_property
    def fitted_rows(self):
        return self.pipeline.fit_transform(self.series(self.train))

    @cached_property
    def columns(self):
        return Columns.of([f"x{number}" for number in range(len(self.train) - 1)], "components")

    def series(self, rows):
        return [(each - each.mean(axis=0)) / each.std(axis=0) for each in self.dataset.samples[rows]]

    def matrix(self, rows):
        X = self.fitted_rows
        if rows is self.train:
            return X
        return self.pipeline.transform(self.series(rows)) if len(rows) else X[:0]


def classifiers(solutions, d):
    return solutions[:, :d] - solutions[:, d : 2 * d], solutions[:, -1]


def plain_front(X, y, aimed):
    """One linear programme for each ray of `aimed`."""
    cost, matrix, limits, lower = ray_programme(X, y, aimed)
    bounds = [(low, None) for low in lower]
    solutions = np.array(
        [linprog(cost, matrix, np.r_[limits[:-3], start], bounds=bounds).x[:-1] for start in aimed.reference]
    )
    coef, intercept = classifiers(solutions, X.shape[1])
    return replace(aimed, coef=coef, intercept=intercept, objectives=solutions @ constraints(X, y)[1].T)


def plain_weighted(X, y, c_positive, c_negative, *_, **__):
    margins, objectives = constraints(X, y)
    bounds = [(0, None)] * (margins.shape[1] - 1) + [(None, None)]
    weights = np.column_stack([np.ones(len(c_positive)), c_positive, c_negative])
    solutions = [linprog(cost, -margins, -np.ones(len(y)), bounds=bounds).x for cost in weights @ objectives]
    return classifiers(np.array(solutions), X.shape[1])


def plain_run(dataset, plan):
    """CPU seconds and held-out scores. It is told where to aim its rays, free of charge."""
    scores, start, free = np.empty(len(dataset)), time.process_time(), 0.0
    for fold in lay_out(dataset, plan):
        problem = PlainlyMade(dataset, dataset.y, fold.train, fold.validation, Procedure(Settings(fold.seed)))
        train, test = problem.training, problem.matrix(fold.test)
        seconds, aimed = cpu_timed(partial(compute_front, *train))
        free += seconds
        front = plain_front(*train, aimed)
        with patch.object(blend, "solve_weighted", plain_weighted), one_core():
            found = blend.blend_of(problem, front)
        scores[fold.test] = found.choice.scores(front, test)
    return time.process_time() - start - free, scores


@contextmanager
def cores(count):
    """Confine this thread, and the threads and processes that it starts, to so many cores (Linux)."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def against_plain(dataset):
    plan = Plan(("tsvm",), repeats=1)
    dataset = replace(dataset, covariates=dataset.covariates[[]])  # so that neither side fits that baseline
    with cores(1), threadpool_limits(1):
        ours, validation = cpu_timed(lambda: validate(dataset, plan, jobs=1, resume=False))
        theirs, scores = plain_run(dataset, plan)
    print_row("5 outer × 5 inner folds", "CPU seconds", "g-mean", "AUC")
    for name, seconds, found in (("plain", theirs, scores), ("mosvm", ours, validation.lead.scores[0])):
        metrics = measure(dataset.y, found)
        print_row(name, seconds, metrics.g_mean, metrics.auc)
    print(f"{theirs / ours:.1f}× as fast\n")


def against_one_core(dataset):
    print_row("shuffles after 5 folds × 3 repeats", "one core, s", "two cores, s", "ratio", "equal numbers")
    for shuffles in (10, 25):
        plan = Plan(("tsvm",), permutations=shuffles, permute_rivals=False)
        with cores(1):
            one, first = timed(partial(validate, dataset, plan, jobs=1, resume=False))
        with cores(2):
            two, second = timed(partial(validate, dataset, plan, jobs=2, resume=False))
        same = digest(first.lead.scores, first.lead.chance) == digest(second.lead.scores, second.lead.chance)
        print_row(shuffles, one, two, one / two, same)


def main():
    dataset = adhd("Peking_1", "Peking_2", "Peking_3")
    parts = {"plain": against_plain, "cores": against_one_core}
    for name in sys.argv[1:] or parts:
        parts[name](dataset)


if __name__ == "__main__":
    main()
