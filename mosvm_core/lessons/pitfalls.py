"""Four ways to find a good classifier in pure noise.

Each runs one small study and returns the g-mean that it would report, and its g-mean on new people.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from mosvm_core.front import compute_front, solve_weighted
from mosvm_core.statistics.metrics import g_means

N_STUDIES = 12
N_NEW_PEOPLE = 1_000

Study = Callable[[tuple[int, int], int], tuple[float, float]]
"""Takes a seed and how hard to push the mistake."""
People = tuple[np.ndarray, np.ndarray]


@lru_cache(maxsize=256)
def repeat_study(study: Study, amount: int, draw: int) -> np.ndarray:
    """(studies, 2): the reported and the true g-mean of studies on fresh noise."""
    return np.array([study((draw, index), amount) for index in range(N_STUDIES)])


def best_of_many(seed: tuple[int, int], n_tried: int) -> tuple[float, float]:
    """Report the validation g-mean of the point that was picked for its validation g-mean."""
    validation, true = _front_on_noise(seed)
    tried = np.random.default_rng(seed).permutation(len(true))[:n_tried]
    best = tried[validation[tried].argmax()]
    return validation[best], true[best]


def selecting_first(seed: tuple[int, int], n_features: int) -> tuple[float, float]:
    """Keep the ten features that best separate everyone, and only then split."""
    random = np.random.default_rng(seed)
    X, y = _noise(random, 60, n_features)
    kept = np.argsort(-np.abs(X[y].mean(axis=0) - X[~y].mean(axis=0)))[:10]
    return _judge((X[:, kept], y), np.arange(60) < 40, _noise(random, N_NEW_PEOPLE, len(kept)))


def splitting_by_crop(seed: tuple[int, int], n_crops: int) -> tuple[float, float]:
    """Cut each person's recording into crops, and split the crops instead of the people."""
    random = np.random.default_rng(seed)

    def crops(n_people: int, each: int) -> People:
        X, y = (values.repeat(each, axis=0) for values in _noise(random, n_people, 40))
        return X + random.normal(0, 0.5, X.shape), y

    X, y = crops(30, n_crops)
    is_training = np.empty(len(y), dtype=bool)
    for members in (y, ~y):
        is_training[members] = random.permutation(members.sum()) % 3 > 0
    return _judge((X, y), is_training, crops(N_NEW_PEOPLE, 1))


def site_confound(seed: tuple[int, int], percent_at_clinic: int) -> tuple[float, float]:
    """Scan this share of the cases at one site and of the controls at another. The scanners differ."""
    random = np.random.default_rng(seed)

    def scanned(count: int, percent: int) -> People:
        X, y = _noise(random, count, 10)
        at_clinic = (random.uniform(0, 100, count) < percent) == y
        return X + at_clinic[:, None] - 0.5, y

    return _judge(scanned(150, percent_at_clinic), np.arange(150) < 100, scanned(N_NEW_PEOPLE, 50))


@lru_cache(maxsize=8 * N_STUDIES)
def _front_on_noise(seed: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    random = np.random.default_rng(seed)
    front = compute_front(*_noise(random, 30, 29))
    validation, true = (_noise(random, count, 29) for count in (12, N_NEW_PEOPLE))
    return g_means(validation[1], front.scores(validation[0])), g_means(true[1], front.scores(true[0]))


def _noise(random: np.random.Generator, n_people: int, n_features: int) -> People:
    """Every other person is a case, and no feature knows it."""
    return random.normal(size=(n_people, n_features)), np.arange(n_people) % 2 == 0


def _judge(people: People, is_training: np.ndarray, new_people: People) -> tuple[float, float]:
    X, y = people
    coef, intercept = solve_weighted(X[is_training], y[is_training], 1, 1)
    reported, true = (
        g_means(labels, rows @ coef.T + intercept)[0]
        for rows, labels in ((X[~is_training], y[~is_training]), new_people)
    )
    return reported, true
