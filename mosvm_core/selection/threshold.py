"""Where to cut scores so that missed cases and false alarms count alike."""

import numpy as np

CANDIDATES = 41


def balanced_threshold(y: np.ndarray, scores: np.ndarray) -> float:
    """The cut with the best smoothed g-mean, to subtract from a classifier's scores. 0 if a class is absent.

    The plain g-mean jumps with each case, so its best cut is mostly noise. Here each score is blurred,
    and more so the fewer cases there are.
    """
    cases, controls = scores[y], scores[~y]
    if not len(cases) or not len(controls):
        return 0.0
    (high, case_variance), (low, control_variance) = _moments(cases), _moments(controls)
    blur = np.sqrt((case_variance + control_variance) / 2) * min(len(cases), len(controls)) ** -0.2
    if blur <= 1e-9 * abs(high - low):
        return (high + low) / 2
    cuts = np.linspace(low, high, CANDIDATES)
    # 1 + tanh(0.8 z) is close to twice the normal distribution function.
    found = 1 + np.tanh(0.8 * (cases[:, None] - cuts) / blur).mean(axis=0)
    cleared = 1 + np.tanh(0.8 * (cuts - controls[:, None]) / blur).mean(axis=0)
    merit = found * cleared
    return float(np.median(cuts[merit >= merit.max() - 1e-12]))


def _moments(scores: np.ndarray) -> tuple[float, float]:
    """Mean and variance, with the outer 2% pulled in so that one wild score cannot set them."""
    if len(scores) >= 10:
        ordered, outer = np.sort(scores), -(-len(scores) // 50)
        scores = scores.clip(ordered[outer], ordered[-1 - outer])
    return float(scores.mean()), float(scores.var())
