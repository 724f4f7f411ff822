"""Do the intervals cover on awkward data? `python -m benchmarks.coverage [RUNS]`.

All scores here are simulated, from a model whose true figures are known. `benchmarks.calibration` checks
the T-SVM itself.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr

from benchmarks.common import print_row
from mosvm_core.statistics.clinic import outlook
from mosvm_core.statistics.held_out import HeldOut
from mosvm_core.statistics.metrics import measure
from mosvm_core.statistics.questions import differences, interval, intervals

SKILL = 1.0  # how far each class's mean score is from 0
RIVAL_SKILL = 0.5
PREVALENCE = 0.2
HARM = 0.7  # the weight of sensitivity in expected harm, where a miss costs about nine false alarms
LEADS = {"sensitivity": "sensitivity", "specificity": "specificity", "harm": HARM, "auc": "auc"}


@dataclass(frozen=True)
class Design:
    """Rows come in units, people or sites, each of which has a quirk that all its rows share."""

    sizes: tuple[int, ...]
    labels: Callable[[np.ndarray, np.random.Generator], np.ndarray]  # from each row's unit
    offset: float = 0.0  # the spread of a shift of the unit's scores
    ease: float = 0.0  # the spread of a shift towards the right answer, whichever that is
    sites: bool = False  # the units are sites, which are left out in turn


def _by_unit(unit, random):
    return unit % 3 == 0


def _by_row(unit, random):
    return random.permutation(len(unit)) % 5 < 2


DESIGNS = {
    "60 people, one visit": Design((1,) * 60, _by_unit, 0.9),
    "30 people, 1 to 20 visits": Design((1, 2, 20, 4, 8) * 6, _by_unit, 0.9),
    "10 × 10 visits, mixed labels, own level": Design((10,) * 10, _by_row, 0.95),
    "10 × 10 visits, mixed labels, easy or hard": Design((10,) * 10, _by_row, ease=0.95),
    "40 × 5 visits, mixed labels": Design((5,) * 40, _by_row, 0.5, 0.5),
    "30 × 50 rows, little alike": Design((50,) * 30, _by_row, 0.2, 0.2),
    "6 sites of one class each": Design((30,) * 6, _by_unit, 0.5, sites=True),
}


def coverage(design: Design, runs: int, folds: bool) -> dict[str, float]:
    """The share of runs in which each interval held the truth: Validate's, or else Compare's and Decide's."""
    random, unit = np.random.default_rng(0), np.repeat(np.arange(len(design.sizes)), design.sizes)
    rate, noise = ndtr(SKILL), (1 - design.offset**2 - design.ease**2) ** 0.5
    ppv, npv = (p * rate / (p * rate + (1 - p) * (1 - rate)) for p in (PREVALENCE, 1 - PREVALENCE))
    truth = {"auc": ndtr(SKILL * 2**0.5), "lead": 0, "Decide ppv": ppv, "Decide npv": npv}
    truth |= {f"lead in {name}": rate - ndtr(RIVAL_SKILL) for name in LEADS}
    truth["lead in auc"] = truth["auc"] - ndtr(RIVAL_SKILL * 2**0.5)
    covered = []
    for _ in range(runs):
        y = design.labels(unit, random)
        offset, ease = random.normal(size=(2, 2, len(design.sizes)))[..., unit]
        scores = np.where(y, 1, -1) * (SKILL + design.ease * ease) + design.offset * offset
        scores += noise * random.normal(size=scores.shape)
        held = HeldOut(y, unit).scoring(scores)
        if folds:
            groups, fold = (np.arange(len(y)), unit) if design.sites else (unit, unit % 5)
            held = replace(held, groups=groups, fold=fold[None])
        found = intervals(held.scoring(scores[0]))[0] | {"lead": differences(held)[1][0]}
        weaker = held.scoring([scores[0], scores[1] - np.where(y, 1, -1) * (SKILL - RIVAL_SKILL)])
        found |= {f"lead in {name}": differences(weaker, metric=one)[1][0] for name, one in LEADS.items()}
        found["harm"] = interval(held, HARM)
        if not folds:
            clinic = outlook(measure(y, scores[0]), PREVALENCE, held.people)
            found |= {f"Decide {n}": getattr(clinic, n) for n in ("sensitivity", "specificity", "ppv", "npv")}
        covered.append([one.low <= truth.get(name, rate) <= one.high for name, one in found.items()])
    return dict(zip(found, np.mean(covered, axis=0).tolist(), strict=True))


if __name__ == "__main__":
    for folds in (False, True):
        found = {name: coverage(one, int(*sys.argv[1:] or [1000]), folds) for name, one in DESIGNS.items()}
        print_row("cross-validated" if folds else "one split", *next(iter(found.values())))
        for name, shares in found.items():
            print_row(name, *shares.values())
