"""The adaptive SVM ensemble, and the same pool with every member voting."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import KW_ONLY, dataclass
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike
from sklearn import config_context
from sklearn.svm import SVC
from sklearn.utils import check_random_state

from mosvm_core.models.binary import (
    BinaryClassifier,
    ClassWeight,
    Seed,
    require_count,
    require_positive,
    require_share,
)
from mosvm_core.models.ensemble.neighbourhoods import closeness, fuzzy_c_means, relief_weights
from mosvm_core.models.svm.kernel import kernel_gamma, rbf, rbf_expansion, require_kernel_fits
from mosvm_core.models.tuning import FitInput, Hyperparameters, Tuned, configure, grid
from mosvm_core.progress import Progress, portion, silent
from mosvm_core.selection.problem import Problem

PUBLISHED_LAMBDA = 0.527
PUBLISHED_GAMMA = 1 / (2 * 0.06)  # the paper gives σ² = 0.06; the kernel is taken as exp(−‖x − x′‖² / 2σ²)
_ROWS_AT_A_TIME = 1_000


@dataclass(eq=False, repr=False)
class AdaptiveSVMEnsemble(BinaryClassifier):
    """Bagged RBF SVMs, of which only those that do well in a row's neighbourhood vote on it.

    Scores run from −1 to 1: a unanimous vote.

    Parameters
    ----------
    min_accuracy : float or None, default=0.527
        The paper's λ. A member votes where its out-of-bag accuracy reaches this, weighted by that accuracy.
        None gives every member an equal vote. It can be changed after fitting.
    n_estimators : int, default=100
        The number of members.
    n_clusters : int, default=4
        The number of neighbourhoods.
    C : float, default=10.0
        Each member's cost of slack.
    gamma : float or "scale", default=1 / 0.12
        Of the kernel, on features scaled to [0, 1]. The paper's suits a few features only.
    max_samples : int, optional
        The rows that each member draws. By default, as many as there are.
    class_weight : "balanced" or dict, optional
        Weighs both the members' slack and their accuracy.
    random_state : int, RandomState or None, default=0
        Draws the bags and starts the clusters.

    Attributes
    ----------
    competence_ : ndarray of shape (n_clusters, n_estimators)
        Each member's out-of-bag accuracy in each neighbourhood.
    centres_ : ndarray of shape (n_clusters, n_features)
    feature_weights_ : ndarray of shape (n_features,)
        Relief's weights, for the distance to a centre.
    bags_ : ndarray of shape (n_estimators, n_draws)
        The rows that each member drew.
    support_vectors_, dual_coef_, member_intercepts_ : ndarray
        All the members, with one column of `dual_coef_` for each.
    classes_ : ndarray of shape (2,)
        A score above 0 means the second.

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> X, y = make_moons(100, noise=0.1, random_state=0)
    >>> AdaptiveSVMEnsemble(n_estimators=10).fit(X[:70], y[:70]).score(X[70:], y[70:]) > 0.9
    True
    """

    min_accuracy: float | None = PUBLISHED_LAMBDA
    _: KW_ONLY
    n_estimators: int = 100
    n_clusters: int = 4
    C: float = 10.0
    gamma: float | str = PUBLISHED_GAMMA
    max_samples: int | None = None
    class_weight: ClassWeight = None
    random_state: Seed = 0

    def fit(self, X: ArrayLike, y: ArrayLike, *, progress: Progress = silent) -> Self:
        self._check_settings()
        rows, positive = self._training_rows(X, y)
        draws = min(len(rows), self.max_samples or len(rows))
        require_kernel_fits(draws, draws, "Set max_samples so that each member draws fewer rows.")
        random = check_random_state(self.random_state)
        self.low_, span = rows.min(axis=0), np.ptp(rows, axis=0)
        self.span_ = np.where(span > 0, span, np.inf)  # a constant feature stays 0 on new rows too
        rows = (rows - self.low_) / self.span_
        self.gamma_ = kernel_gamma(self.gamma, rows)
        weights = self._row_weights(positive, self.class_weight)

        self.bags_ = np.array([_bag(positive, draws, random) for _ in range(self.n_estimators)])
        self._fit_pool(rows, positive, weights, portion(progress, 0, 0.6))
        self.feature_weights_ = relief_weights(rows, positive, random)
        self.centres_, memberships = fuzzy_c_means(rows, self.feature_weights_, self.n_clusters, random)
        correct = self._votes(rows, portion(progress, 0.6, 1)) == positive[:, None]
        self.competence_ = self._competence(correct, weights, memberships.argmax(axis=1))
        return self

    def neighbourhood(self, X: ArrayLike) -> np.ndarray:
        """Each row's cluster: the one whose centre is closest."""
        return closeness(self._scaled(X), self.centres_, self.feature_weights_).argmax(axis=1)

    def selection(self) -> np.ndarray:
        """(clusters, members): each member's share of the vote in each cluster."""
        if self.min_accuracy is None:
            return np.full(self.competence_.shape, 1 / self.competence_.shape[1])
        shares = self.competence_ * (self.competence_ >= self.min_accuracy)
        nobody = ~shares.any(axis=1)
        shares[nobody, self.competence_[nobody].argmax(axis=1)] = 1
        return shares / shares.sum(axis=1, keepdims=True)

    def member_scores(self, X: ArrayLike) -> np.ndarray:
        """(rows, members): every member's own score."""
        return self._member_scores(self._scaled(X))

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        clusters, votes = self.neighbourhood(X), self.member_scores(X) > 0
        # Rounding keeps equal votes equal, whatever the order in which their shares were added.
        return (2 * (self.selection()[clusters] * votes).sum(axis=1) - 1).round(12)

    def with_min_accuracy(self, min_accuracy: float | None) -> Self:
        """The same fitted pool under another λ."""
        return copy(self).set_params(min_accuracy=min_accuracy)

    def _check_settings(self) -> None:
        require_positive("C", self.C)
        require_count("n_estimators", self.n_estimators)
        require_count("n_clusters", self.n_clusters)
        if self.max_samples is not None:
            require_count("max_samples", self.max_samples)
        if self.min_accuracy is not None:
            require_share("min_accuracy", self.min_accuracy)

    def _fit_pool(self, X: np.ndarray, positive: np.ndarray, weights: np.ndarray, progress: Progress) -> None:
        """Fit each member on its bag, and keep all as one table of coefficients on shared support vectors."""
        kernel = rbf(X, X, self.gamma_) if len(X) <= 2 * self.bags_.shape[1] else None
        coef = np.zeros((len(X), self.n_estimators))
        self.member_intercepts_ = np.zeros(self.n_estimators)
        for member, bag in enumerate(self.bags_):
            progress(member / self.n_estimators, "Fitting the members")
            rows, counts = np.unique(bag, return_counts=True)  # a row drawn twice is one row of twice the C
            block = rbf(X[rows], X[rows], self.gamma_) if kernel is None else kernel[rows].take(rows, axis=1)
            with config_context(assume_finite=True, skip_parameter_validation=True):
                svm = SVC(C=self.C, kernel="precomputed").fit(block, positive[rows], counts * weights[rows])
            coef[rows[svm.support_], member] = svm.dual_coef_[0]
            self.member_intercepts_[member] = svm.intercept_[0]
        support = coef.any(axis=1)
        self.support_vectors_, self.dual_coef_ = X[support], coef[support]

    def _votes(self, X: np.ndarray, progress: Progress) -> np.ndarray:
        """(rows, members): who calls each row positive. On many rows this is the slowest step of a fit."""
        votes = []
        for start in range(0, len(X), _ROWS_AT_A_TIME):
            progress(start / len(X), "Judging the members")
            votes.append(self._member_scores(X[start : start + _ROWS_AT_A_TIME]) > 0)
        return np.vstack(votes)

    def _competence(self, correct: np.ndarray, weights: np.ndarray, clusters: np.ndarray) -> np.ndarray:
        """(clusters, members): accuracy on out-of-bag rows; on all such rows where a cluster has none."""
        unseen = np.repeat(weights[:, None], self.n_estimators, axis=1)
        unseen[self.bags_.T, np.arange(self.n_estimators)] = 0
        right = unseen * correct
        within = np.arange(self.n_clusters)[:, None] == clusters
        overall = right.sum(axis=0) / unseen.sum(axis=0).clip(min=1e-300)
        judged = within @ unseen
        # Rounded, so that three of five still reaches a λ of 0.6 whatever the rows weigh.
        return np.where(judged > 0, within @ right / judged.clip(min=1e-300), overall).round(12)

    def _scaled(self, X: ArrayLike) -> np.ndarray:
        return (self._new_rows(X) - self.low_) / self.span_

    def _member_scores(self, X: np.ndarray) -> np.ndarray:
        return rbf_expansion(X, self.support_vectors_, self.gamma_, self.dual_coef_) + self.member_intercepts_


def _bag(positive: np.ndarray, draws: int, random: np.random.RandomState) -> np.ndarray:
    """Rows drawn with replacement. The first two are one of each class, as an SVM needs both."""
    pair = [random.choice(np.flatnonzero(positive == side)) for side in (False, True)]
    return np.append(pair, random.randint(len(positive), size=max(draws - 2, 0)))


_pools: WeakKeyDictionary[Problem, AdaptiveSVMEnsemble] = WeakKeyDictionary()  # each goes with its problem


def _sweep(settings: Sequence[Hyperparameters], given: FitInput) -> Iterator[AdaptiveSVMEnsemble]:
    """Settings differ only in λ, so one pool serves them all, and both methods."""
    if (problem := given.problem) not in _pools:
        pool = configure(AdaptiveSVMEnsemble(), given)
        if problem.settings.rivals.tuned:  # the published kernel width suits a few features only
            pool.set_params(gamma="scale", max_samples=1000)
        _pools[problem] = pool.fit(given.X, given.y, progress=given.progress)
    given.progress(1, "")
    return (_pools[problem].with_min_accuracy(setting.get("λ")) for setting in settings)


fit_adaptive = Tuned(_sweep, grid(λ=[0.5, 0.6, 0.7, 0.8, 0.9, 0.95]), {"λ": PUBLISHED_LAMBDA})
fit_bagged = Tuned(_sweep, grid(), {})
