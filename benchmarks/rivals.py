"""The PSVM family and the adaptive ensemble against their peers, on one core and at the same answer."""

import tracemalloc
import warnings
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import linprog
from sklearn.datasets import make_classification
from sklearn.ensemble import BaggingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import minmax_scale, scale
from sklearn.svm import SVC, LinearSVC
from sklearn.utils.validation import validate_data
from threadpoolctl import threadpool_limits

from benchmarks.common import DATA, cpu_timed, print_row
from mosvm_core.models import LPSVM, NSVM, PSVM, SSVM, AdaptiveSVMEnsemble


def simulated(n_rows, n_features):
    X, y = make_classification(
        n_rows, n_features, n_informative=10, weights=[0.8], flip_y=0.05, random_state=0
    )
    return scale(X), 2 * y - 1


def cardiotocography():
    table = pd.read_csv(DATA / "uci" / "fetal_health.csv").to_numpy()
    return scale(table[:, :-1]), np.where(table[:, -1] > 1, 1, -1)


def squared_hinge(model, X, y):
    slack = (1 - y * model.decision_function(X)).clip(0)
    return (slack @ slack + (model.coef_**2).sum() + model.intercept_[0] ** 2) / 2


def l1_programme(X, y, method):
    (n, d), H = X.shape, sparse.csr_array(X * y[:, None])
    rows = -sparse.hstack([H, -H, y[:, None], sparse.eye(n)])
    bounds = [(0, None)] * 2 * d + [(None, None)] + [(0, None)] * n
    return linprog(np.r_[np.ones(2 * d), 0, np.ones(n)], rows, -np.ones(n), bounds=bounds, method=method).fun


def quickest_liblinear(X, y, optimum):
    """Its best time, over both solvers and all tolerances, to come within 1e-6 of the optimum."""
    times = []
    for dual in (False, True) if X.shape[0] < 2 * X.shape[1] else (False,):
        for tol in 10.0 ** -np.arange(1, 9):
            seconds, peer = cpu_timed(partial(LinearSVC(C=0.5, tol=tol, dual=dual).fit, X, y))
            if squared_hinge(peer, X, y) <= optimum * (1 + 1e-6):
                times.append(min(seconds, cpu_timed(partial(peer.fit, X, y), 2)[0]))
                break
    return min(times)


def family(name, X, y):
    def row(method, seconds, peer, peer_seconds, agreement):
        print_row(name, method, 1000 * seconds, peer, 1000 * peer_seconds, peer_seconds / seconds, agreement)

    seconds, psvm = cpu_timed(partial(PSVM().fit, X, y), 5)
    ridge_seconds, ridge = cpu_timed(partial(RidgeClassifier().fit, X, y), 5)
    row(
        "PSVM",
        seconds,
        "RidgeClassifier",
        ridge_seconds,
        f"{np.mean(psvm.predict(X) == ridge.predict(X)):.1%} alike",
    )
    if len(X) == 10_000:
        row("PSVM", seconds, "SVC", cpu_timed(partial(SVC().fit, X, y))[0], "")
        reduced = cpu_timed(partial(PSVM(kernel="rbf", n_centres=200).fit, X, y), 3)[0]
        row("PSVM, RBF on 200 centres", reduced, "SVC", cpu_timed(partial(SVC().fit, X, y))[0], "")

    fits = {type(model).__name__: cpu_timed(partial(model.fit, X, y), 5) for model in (SSVM(), NSVM())}
    optimum = min(squared_hinge(model, X, y) for _, model in fits.values())
    peer_seconds = quickest_liblinear(X, y, optimum)
    for method, (seconds, model) in fits.items():
        row(method, seconds, "LinearSVC", peer_seconds, f"{squared_hinge(model, X, y) / optimum - 1:.0e}")

    seconds, model = cpu_timed(partial(LPSVM().fit, X, y), 3 if len(X) <= 10_000 else 1)
    if len(X) > 10_000:  # linprog takes many minutes
        print_row(name, "LPSVM", 1000 * seconds, "", "", "", "")
        return
    repeats = 3 if X.size < 100_000 else 1
    peer_seconds, optimum = min(
        cpu_timed(partial(l1_programme, X, y, way), repeats) for way in ("highs-ds", "highs-ipm")
    )
    value = np.abs(model.coef_).sum() + (1 - y * model.decision_function(X)).clip(0).sum()
    row("LPSVM", seconds, "linprog", peer_seconds, f"{value / optimum - 1:.0e}")


def peak_memory(name, X, y):
    peaks = []
    for estimator in (PSVM, SSVM, NSVM, LPSVM):
        tracemalloc.start()
        estimator().fit(X, y)
        peaks.append(tracemalloc.get_traced_memory()[1] / 1e6)
        tracemalloc.stop()
    print_row(name, X.nbytes / 1e6, *peaks)


def ensemble(X, y):
    X, new, y, _ = train_test_split(X, y, stratify=y, test_size=0.4, random_state=0)
    fit_seconds, ours = cpu_timed(partial(AdaptiveSVMEnsemble().fit, X, y))
    seconds, _ = cpu_timed(partial(ours.predict, new), 5)
    print_row("AdaptiveSVMEnsemble", fit_seconds, 1000 * seconds, "", "")

    # The peers get the very same members: an SVC fitted on each of our bags.
    scaled, scaled_new, codes = minmax_scale(X), (new - ours.low_) / ours.span_, (y > 0).astype(int)
    member = SVC(C=ours.C, gamma=ours.gamma_)
    fit_seconds, bagging = cpu_timed(
        partial(BaggingClassifier(member, 100, random_state=0).fit, scaled, codes)
    )
    for svm, bag in zip(bagging.estimators_, ours.bags_, strict=True):
        rows, counts = np.unique(bag, return_counts=True)
        svm.fit(scaled[rows], codes[rows], counts)
    peer_seconds, votes = cpu_timed(partial(bagging.predict, scaled_new), 2)
    alike = np.mean(votes == (ours.with_min_accuracy(None).predict(new) > 0))
    print_row(
        "BaggingClassifier", fit_seconds, 1000 * peer_seconds, peer_seconds / seconds, f"{alike:.1%} alike"
    )
    try:
        from deslib.dcs import OLA

    except ImportError:
        print("DESlib is not installed.")
    else:
        OLA._validate_data = validate_data  # DESlib 0.3.7 calls a method that scikit-learn has since removed
        ola = OLA(bagging.estimators_).fit(scaled, codes)
        peer_seconds, _ = cpu_timed(partial(ola.predict, scaled_new), 2)
        print_row("DESlib OLA", "", 1000 * peer_seconds, peer_seconds / seconds, "")


def main():
    warnings.filterwarnings("ignore", "Liblinear failed", ConvergenceWarning)
    shapes = [(130, 129), (10_000, 30), (100_000, 30), (120, 16_384)]
    sets = {"cardiotocography": cardiotocography()} | {f"{n:,} × {d:,}": simulated(n, d) for n, d in shapes}
    print_row("data", "method", "ms", "peer", "peer's ms", "ratio", "agreement, or excess objective")
    for name, data in sets.items():
        family(name, *data)
    print_row("data", "its MB", "PSVM's peak", "SSVM's", "NSVM's", "LPSVM's")
    for name in list(sets)[-2:]:
        peak_memory(name, *sets[name])
    print_row("ensemble", "fit, s", "decide, ms", "ratio", "against all of ours voting")
    ensemble(*sets["cardiotocography"])


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
