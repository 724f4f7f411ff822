"""The logistic regressions, on scikit-learn's solvers."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from functools import partial

from sklearn.linear_model import LogisticRegression

from mosvm_core.models.tuning import FitInput, Hyperparameters, Tuned, grid, on_fewer_rows, one_by_one

_MAX_STEPS = 10_000  # far more than either solver takes, so that the tolerance ends each fit


def _elastic_nets(settings: Sequence[Hyperparameters], given: FitInput) -> Iterator[LogisticRegression]:
    """Each fit starts from the last. SAGA's step is safe for row weights up to 1, so C carries the rest."""
    heaviest = given.row_weights.max()
    model = LogisticRegression(
        solver="saga", tol=0.001, max_iter=_MAX_STEPS, warm_start=True, random_state=given.problem.seed
    )
    for setting in given.each(settings):
        model.set_params(C=setting["C"] * heaviest, l1_ratio=setting["l1_ratio"])
        yield deepcopy(model.fit(given.X, given.y, given.row_weights / heaviest))


_RIDGE = one_by_one(partial(LogisticRegression, max_iter=_MAX_STEPS))
fit_logistic = Tuned(_RIDGE, grid(C=[0.001, 0.01, 0.1, 1.0, 10.0]), {"C": 1.0})
fit_elastic_net = on_fewer_rows(
    Tuned(_elastic_nets, grid(C=[0.01, 0.05, 0.2, 1.0, 5.0], l1_ratio=[0.5]), {"C": 1.0, "l1_ratio": 0.5})
)
