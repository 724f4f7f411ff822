"""Normal boundary intersection."""

from dataclasses import replace

import numpy as np

from mosvm_core.front.highs import INFINITY, Model, compressed
from mosvm_core.front.record import Front
from mosvm_core.front.training import Training
from mosvm_core.front.weighted import WeightedModel
from mosvm_core.progress import silent


def _shoot(t, scale, cap, rays, progress):
    n, d = t.n_rows, t.n_columns
    A = np.zeros((n + 4, 2 * d + n + 2))
    A[:n, :d], A[:n, d : 2 * d], A[:n, -2] = t.signed[:, :-1], -t.signed[:, :-1], t.signed[:, -1]
    A[:n, 2 * d : -2] = np.eye(n)
    A[[n, n + 3], : 2 * d] = np.tile(t.price, 2)
    A[n + 1, 2 * d : -2], A[n + 2, 2 * d : -2] = t.by_class([1, 0]), t.by_class([0, 1])
    cost = 1e-6 * (A[n : n + 3] / scale[:, None]).sum(0)
    A[n : n + 3, -1], cost[-1] = -scale, 1
    model = Model(lambda: None)
    low = np.r_[np.zeros(2 * d + n), -INFINITY, -INFINITY]
    rows = np.r_[np.ones(n), np.full(4, -INFINITY)], np.r_[np.full(n, INFINITY), 0, 0, 0, cap]
    model.load(cost * n * 1e3, (low, np.full(len(low), INFINITY)), rows, compressed(A.T))
    zs, duals = [], []
    for i, ray in enumerate(rays):
        progress(i / len(rays), "Following rays")
        for j in range(3):
            model.highs.changeRowBounds(n + j, -INFINITY, ray[j])
        model.run() or model.run_afresh(True)
        s = model.highs.getSolution()
        x = np.array(s.col_value)
        zs.append(np.r_[x[:d] - x[d : 2 * d], x[-2]])
        duals.append(s.row_dual[:n])
    z, planes = np.array(zs), t.planes(np.array(duals))
    f = t.objectives(z)
    keep = np.sort(np.unique((f / scale).round(7), axis=0, return_index=True)[1])
    c = planes[keep, 1:3] / np.maximum(planes[keep, :1], 1e-12)
    return Front(f[keep], *t.classifiers(z[keep]), rays[keep], -scale, cap, scale, 1.0, *c.T, np.zeros(len(keep), bool), planes)


def compute_front(X, y, positive=None, n_points=200, *, max_norm=None, published=False, progress=silent, on_partial=None):
    t = Training.of(X, y, positive)
    model = WeightedModel(t, lambda: None)
    f = t.objectives(np.array([model.solve(t.by_class(c / t.counts)) for c in np.geomspace(1, 1e4, 14)]))
    slack = f[:, 1:] @ (0.5 / t.counts)
    cap = float(max_norm or f[np.argmax(slack <= 0.03 + 0.97 * slack[-1]), 0] or 1)
    scale = np.r_[cap, 2 * t.counts]
    side = max(int(n_points**0.5), 2)
    rays = [[u, (1 - u) * v, (1 - u) * (1 - v)] for i, u in enumerate(np.linspace(0.02, 0.9, side)) for v in np.linspace(0.2, 0.8, side)[:: (-1) ** i]]
    return _shoot(t, scale, cap, (np.array(rays) * scale)[:n_points], progress)


def refine_front(front, X, y, index, n_points=30, progress=silent):
    rays = front.objectives[index] + np.random.default_rng(len(front)).normal(0, 0.02, (n_points, 3)) * front.scale
    new = _shoot(Training.of(X, y), front.scale, front.max_norm, rays, progress)
    names = "objectives coef intercept reference c_positive c_negative dominated planes".split()
    return replace(front, **{name: np.concatenate([getattr(front, name), getattr(new, name)]) for name in names})
