"""Nested validation on Peking-joint: `python -m benchmarks.validate [plain] [cores]`.

`plain` times the same nested run built from nilearn, scikit-learn and one `linprog` call a ray, on one core.
`cores` times two cores against one, and needs a quiet machine.
"""

import sys
import time
from dataclasses import replace
from functools import partial
from unittest.mock import patch

import numpy as np
from nilearn.connectome import ConnectivityMeasure
from scipy import sparse
from scipy.optimize import linprog
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

from benchmarks.common import DATA, print_row, timed
from mosvm_core import compute_front
from mosvm_core.datasets import DataSpec, load_dataset
from mosvm_core.digest import digest
from mosvm_core.evaluation import Plan, validate
from mosvm_core.evaluation.protocols import lay_out
from mosvm_core.selection import blend
from mosvm_core.selection.metrics import measure
from mosvm_core.selection.problem import INNER_FOLDS
from mosvm_core.selection.splits import stratified_folds


def plain_features(dataset, train, held_out, progress=None):
    series = [(each - each.mean(axis=0)) / each.std(axis=0) for each in dataset.samples.tolist()]
    connectivity = ConnectivityMeasure(kind="tangent", vectorize=True, discard_diagonal=True)
    pipeline = make_pipeline(connectivity, PCA(len(train) - 1, svd_solver="full"))
    X = pipeline.fit_transform([series[row] for row in train])
    return (X, dataset.y[train]), (pipeline.transform([series[row] for row in held_out]), dataset.y[held_out])


def programme(X, y):
    """Over (w+, w-, b, slacks): the margin rows, the three objectives and the bounds."""
    (n, d), signs = X.shape, np.where(y, 1.0, -1.0)[:, None]
    margins = sparse.hstack([-signs * X, signs * X, -signs, -sparse.eye(n)])
    objectives = np.zeros((3, 2 * d + 1 + n))
    objectives[0, : 2 * d], objectives[1, -n:], objectives[2, -n:] = 1, y, ~y
    return margins, objectives, [(0, None)] * (2 * d) + [(None, None)] + [(0, None)] * n


def classifiers(solutions, d):
    return solutions[:, :d] - solutions[:, d : 2 * d], solutions[:, 2 * d]


def plain_front(X, y, aimed):
    """One linear programme for each ray of `aimed`."""
    margins, objectives, bounds = programme(X, y)
    rows = sparse.bmat([[margins, None], [objectives, -aimed.direction[:, None]]], format="csr")
    cost = np.r_[np.zeros(len(bounds)), -1]
    solutions = np.array(
        [
            linprog(cost, rows, np.r_[-np.ones(len(y)), start], bounds=[*bounds, (None, None)]).x[:-1]
            for start in aimed.reference
        ]
    )
    coef, intercept = classifiers(solutions, X.shape[1])
    return replace(aimed, coef=coef, intercept=intercept, objectives=solutions @ objectives.T)


def plain_weighted(X, y, c_positive, c_negative, progress=None):
    margins, objectives, bounds = programme(X, y)
    weights = np.column_stack([np.ones(len(c_positive)), c_positive, c_negative])
    solutions = [linprog(cost, margins, -np.ones(len(y)), bounds=bounds).x for cost in weights @ objectives]
    return classifiers(np.array(solutions), X.shape[1])


def plain_run(dataset, plan):
    """CPU seconds and held-out scores. It is told where to aim its rays, free of charge."""
    scores, start, free = np.empty(len(dataset)), time.process_time(), 0.0
    for fold in lay_out(dataset, plan):
        train, (test, _) = plain_features(dataset, fold.train, fold.test)
        seconds, aimed = cpu_timed(partial(compute_front, *train))
        free += seconds
        front = plain_front(*train, aimed)
        inner = stratified_folds(dataset, fold.train, INNER_FOLDS, fold.seed)
        with patch.object(blend, "solve_weighted", plain_weighted):
            found = blend.blend_front(
                front, train, [partial(plain_features, dataset, *rows) for rows in inner]
            )
        scores[fold.test] = found.choice.scores(front, test)
    return time.process_time() - start - free, scores


def cpu_timed(work):
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def against_plain(dataset):
    plan = Plan(("tsvm",), repeats=1)
    with threadpool_limits(1):
        ours, validation = cpu_timed(lambda: validate(dataset, plan, jobs=1, resume=False))
        theirs, scores = plain_run(dataset, plan)
    print_row("5 outer × 5 inner folds", "CPU seconds", "g-mean", "AUC")
    for name, seconds, found in (("plain", theirs, scores), ("mosvm", ours, validation.lead.scores[0])):
        metrics = measure(dataset.y, found)
        print_row(name, seconds, metrics.g_mean, metrics.auc)
    print(f"{theirs / ours:.1f}× as fast\n")


def against_one_core(dataset):
    plan = Plan(permutations=24, permute_rivals=False)
    (one, first), (two, second) = (
        timed(partial(validate, dataset, plan, jobs=jobs, resume=False)) for jobs in (1, 2)
    )
    same = digest(first.lead.scores, first.lead.chance) == digest(second.lead.scores, second.lead.chance)
    print_row("5 folds × 3 repeats and 24 shuffles", "one core, s", "two cores, s", "ratio", "equal numbers")
    print_row("with the workers' start", one, two, one / two, same)


def main():
    dataset = load_dataset(
        DataSpec(str(DATA / "adhd200"), where=(("site", ("Peking_1", "Peking_2", "Peking_3")),))
    )
    parts = {"plain": against_plain, "cores": against_one_core}
    for name in sys.argv[1:] or parts:
        parts[name](dataset)


if __name__ == "__main__":
    main()
