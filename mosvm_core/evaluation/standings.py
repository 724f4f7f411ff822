"""A choice and its rivals on one split: the record, and its ranking with intervals and verdicts."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from mosvm_core.evaluation.runs import Run
from mosvm_core.selection.points import OPTIMISM
from mosvm_core.statistics.estimates import SIGNIFICANCE, UNKNOWN, Estimate
from mosvm_core.statistics.held_out import HeldOut
from mosvm_core.statistics.metrics import METRIC_NAMES, Metrics, measure
from mosvm_core.statistics.questions import differences, intervals
from mosvm_core.wording import counted

BETTER, WORSE, UNDECIDED = "better", "worse", "cannot be told apart"
MAJORITY = "majority"  # gives everyone one label, so its g-mean is 0 on any rows
FEW_GROUPS = 5


@dataclass(frozen=True, eq=False)
class Comparison:
    """`test` is None unless the user has committed to this choice."""

    choice: Run
    rivals: tuple[Run, ...]
    validation: HeldOut
    test: HeldOut | None = None
    fingerprint: str = ""  # the choice's `Study.fingerprint`

    def with_rivals_of(self, other: "Comparison") -> "Comparison":
        """With each rival of the same split that this one lacks, or has scored on fewer rows."""
        rivals = sorted((*other.rivals, *self.rivals), key=lambda run: len(run.test) > 0)
        return replace(self, rivals=tuple({run.method: run for run in rivals}.values()))

    @property
    def rows(self) -> HeldOut:
        """The rows that it is judged on: the test rows once they are open."""
        return self.test or self.validation

    @property
    def part(self) -> str:
        return "test" if self.test else "validation"

    def scores(self, run: Run) -> np.ndarray:
        return run.test if self.test else run.validation

    @property
    def scored(self) -> tuple[Run, ...]:
        """The choice, then each rival that has scores on those rows."""
        return tuple(run for run in (self.choice, *self.rivals) if len(self.scores(run)))

    @property
    def absent(self) -> tuple[Run, ...]:
        """The rivals that failed or do not suit the data."""
        return tuple(run for run in self.rivals if run.failure)


@dataclass(frozen=True)
class Standing:
    run: Run
    metrics: Metrics
    g_mean: Estimate
    difference: Estimate | None = None  # the choice's g-mean less this rival's; on the test rows only

    @property
    def verdict(self) -> str:
        """How this rival stands to the choice; empty on the validation rows, which allow no verdict."""
        if self.difference is None:
            return ""
        return WORSE if self.difference.low > 0 else BETTER if self.difference.high < 0 else UNDECIDED


@lru_cache(maxsize=16)
def standings(comparison: Comparison) -> tuple[Standing, ...]:
    """Best g-mean first. The differences' intervals hold for all the rivals at once (Bonferroni)."""
    held = comparison.rows.scoring([comparison.scores(run) for run in comparison.scored])
    error_rate = SIGNIFICANCE / max(len(comparison.scored) - 1, 1)
    g_means = [found["g_mean"] for found in intervals(held, ["g_mean"])]
    leads = [gap for gap, _ in differences(held, 0, error_rate)] if comparison.test else []
    ranked = []
    for place, (run, g_mean) in enumerate(zip(comparison.scored, g_means, strict=True)):
        lead = leads[place] if leads and place else None
        if run.method == MAJORITY:  # only the choice's side of the difference is uncertain
            g_mean = Estimate(0.0, 0.0, 0.0)
            lead = lead and intervals(held.scoring(held.scores[0]), ["g_mean"], error_rate)[0]["g_mean"]
        ranked.append(Standing(run, measure(held.y, comparison.scores(run)), g_mean, lead))
    return tuple(sorted(ranked, key=lambda standing: -standing.g_mean.value))


def summary(comparison: Comparison) -> str:
    """The result in a few plain sentences.

    Parameters
    ----------
    comparison : Comparison
        A study's `comparison`.

    Examples
    --------
    >>> from mosvm_core.study import Settings, comparing, solve, start_study
    >>> study, problem = start_study("breast-cancer", Settings(n_points=20))
    >>> study = comparing.compare(solve(study, problem), problem, ["majority"])
    >>> summary(study.comparison).endswith("They allow no verdict.")
    True
    """
    ranked, rows = standings(comparison), comparison.rows
    (chosen,) = (standing for standing in ranked if standing.run is comparison.choice)
    counts = f"On the {len(rows.y):,} {comparison.part} rows, your choice {chosen.metrics.tally}"
    if not comparison.test:
        return f"{counts}. {OPTIMISM} They allow no verdict.{_few_groups(rows)}"
    sentences = [f"{counts}: g-mean {chosen.g_mean.in_words()}."]
    titles = {
        verdict: [standing.run.title for standing in ranked if standing.verdict == verdict]
        for verdict in (BETTER, WORSE, UNDECIDED)
    }
    if titles[BETTER]:
        sentences.append(f"Better than it: {', '.join(titles[BETTER])}.")
    if titles[WORSE]:
        sentences.append(f"Worse than it: {', '.join(titles[WORSE])}.")
    if undecided := titles[UNDECIDED]:
        some = "The other " if titles[BETTER] or titles[WORSE] else "The "
        who = undecided[0] if len(undecided) == 1 else f"{some}{len(undecided)} rivals"
        sentences.append(f"{who} {UNDECIDED} from it on these rows.")
    return " ".join(sentences) + _few_groups(rows)


def _few_groups(rows: HeldOut) -> str:
    groups = rows.fewest(rows.groups)
    if groups >= FEW_GROUPS or len(np.unique(rows.groups)) == len(rows.y):
        return ""
    return (
        f" A class is in only {counted(groups, 'group')} of these rows, so the intervals are wide. "
        "Validate uses every group."
    )


def standings_table(comparison: Comparison, plain: bool = False) -> pd.DataFrame:
    """One row a method, best first.

    Parameters
    ----------
    comparison : Comparison
        A study's `comparison`.
    plain : bool, default=False
        For a file: give each end of an interval as a number, and say which rows were scored.

    Examples
    --------
    >>> from mosvm_core.study import Settings, comparing, solve, start_study
    >>> study, problem = start_study("breast-cancer", Settings(n_points=20))
    >>> study = comparing.compare(solve(study, problem), problem, ["majority"])
    >>> standings_table(study.comparison, plain=True)["Rows"].tolist()
    ['validation', 'validation']
    """

    def ends(name: str, estimate: Estimate) -> dict[str, float]:
        return {name: estimate.value, f"{name} low": estimate.low, f"{name} high": estimate.high}

    def row(standing: Standing) -> dict[str, object]:
        run, g_mean, lead = standing.run, standing.g_mean, standing.difference
        own = {"g-mean": g_mean.value, "95% interval": f"{g_mean.low:.2f} to {g_mean.high:.2f}"}
        versus: dict[str, Any] = {
            "Your lead": f"{lead.value:+.2f} ({lead.low:+.2f} to {lead.high:+.2f})" if lead else ""
        }
        if plain:
            own = {
                "Rows": comparison.part,
                "Number of rows": len(comparison.rows.y),
                **ends("g-mean", g_mean),
            }
            versus = ends("Your lead", lead or UNKNOWN)
        return {
            "Method": run.title,
            **own,
            **({**versus, "Against your choice": standing.verdict} if comparison.test else {}),
            **{METRIC_NAMES[name]: value for name, value in standing.metrics.rates().items()},
            "Fit (s)": run.fit_seconds,
            "Decide (ms)": 1000 * run.decision_seconds,
            "Settings": run.settings,
        }

    return pd.DataFrame([row(standing) for standing in standings(comparison)])
