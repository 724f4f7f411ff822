"""What must be said before any figure of a choice, gravest first."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mosvm_core.evaluation import answers
from mosvm_core.evaluation.runs import Fits
from mosvm_core.evaluation.statistics.clinic import counts_of_people, percent
from mosvm_core.evaluation.statistics.estimates import SIGNIFICANCE, fisher_p, wilson
from mosvm_core.evaluation.statistics.questions import differences
from mosvm_core.evaluation.validation.folds import rows_of
from mosvm_core.evaluation.validation.plan import BASELINE
from mosvm_core.models.registry import METHODS
from mosvm_core.selection.metrics import measure
from mosvm_core.selection.problem import Problem
from mosvm_core.selection.weighing import harm, unmet
from mosvm_core.study import decision
from mosvm_core.study.decision import Evidence
from mosvm_core.study.record import Study
from mosvm_core.study.validations import judges_choice
from mosvm_core.wording import counted, listed

FEW_CASES = 10


@dataclass(frozen=True)
class Caution:
    headline: str
    detail: str

    def __str__(self) -> str:
        return f"{self.headline} {self.detail}"


def cautions(study: Study, problem: Problem | None = None) -> tuple[Caution, ...]:
    """The one list that every page, command, report and exported file gives."""
    doubts = tuple(Caution("Check the data.", warning) for warning in study.summary.warnings)
    if study.front is None:
        return (*doubts, *_validation(study))
    seen = decision.evidence(study)
    return (
        *doubts,
        *_unfinished(study),
        *_too_few(study, seen),
        *_chance(study, seen),
        *_covariates(study, problem, seen),
        *_validation(study),
        *_needs(study, seen),
        *_reuse(study),
    )


def _unfinished(study: Study) -> Iterator[Caution]:
    if study.unfinished:
        yield Caution(
            "The front is unfinished.", "It was stopped early, so a better classifier may be missing."
        )


def people_needed(least: float) -> float:
    """How many people, all called right, it takes for a rate's 95% interval to start at `least`."""
    return math.ceil((1 / wilson(1, 1).low - 1) * least / (1 - least)) if least < 1 else math.inf


def _too_few(study: Study, seen: Evidence) -> Iterator[Caution]:
    needs, clinic, (cases, controls) = study.needs, seen.outlook, seen.people
    said = False
    for name, noun, verb, least, n, rate in (
        ("sensitivity", "case", "find", needs.min_sensitivity, cases, clinic.sensitivity),
        ("specificity", "control", "clear", needs.min_specificity, controls, clinic.specificity),
    ):
        if not least:
            continue
        headline = f"Too few {noun}s to be sure of a {name} of {percent(least)}."
        held = f"The {seen.part} rows hold {counted(n, noun)}"
        if n < (needed := people_needed(least)):
            enough = f"it takes at least {needed:,}" if least < 1 else "no number can show 100%"
            best = percent(wilson(1, n).low)
            yield Caution(headline, f"{held}. Even a perfect result would prove only {best}; {enough}.")
        elif rate.low < least <= rate.value:
            right = bisect_left(range(n + 1), least, key=lambda count: wilson(count / n, n).low)
            yield Caution(
                headline,
                f"{held}, so its {percent(rate.value)} could be as low as {percent(rate.low)}. "
                f"It would have to {verb} {right:,} of them ({percent(right / n)}).",
            )
        else:
            continue
        said = True
    fewest, noun = min((cases, "case"), (controls, "control"))
    if fewest < FEW_CASES and not said:
        yield Caution(
            f"Few {noun}s.",
            f"The {seen.part} rows hold {fewest}, so each one counts for {1 / fewest:.0%}.",
        )


def _chance(study: Study, seen: Evidence) -> Iterator[Caution]:
    # On the rows that a point was picked on, the best of many looks good by luck alone (Bonferroni).
    picked = seen.part == "validation" and not study.solved.choice.is_blend
    tries = len({(p.validation.found, p.validation.cleared) for p in study.points}) if picked else 1
    if fisher_p(*counts_of_people(seen.metrics, seen.people)) * tries > SIGNIFICANCE:
        allowing = f", given {len(study.points)} points to pick from" if picked else ""
        yield Caution(
            "Not shown to be better than chance.",
            f"Guessing could have done as well on the {seen.part} rows{allowing}.",
        )


def _covariates(study: Study, problem: Problem | None, seen: Evidence) -> Iterator[Caution]:
    if not study.summary.covariates:
        return
    saved, unchecked = study.comparison, f"Not checked against {listed(study.summary.covariates)}."
    baseline = next((run for run in saved.scored if run.method == BASELINE), None) if saved else None
    if problem:
        (_, front, choice), rows = study.solved, decision.open_rows(study)
        baseline = Fits(problem).run(METHODS[BASELINE], rows)
        held, scores = (
            rows_of(problem.dataset).only(rows),
            [choice.scores(front, problem.matrix(rows)), baseline.test],
        )
    elif saved and baseline and (saved.fingerprint, saved.part) == (study.fingerprint, seen.part):
        held, scores = saved.rows, [saved.scores(saved.choice), saved.scores(baseline)]
    else:
        yield Caution(unchecked, "That needs the study's data.")
        return
    if baseline.failure and baseline.applies:
        yield Caution(unchecked, baseline.failure)
    elif not baseline.failure and differences(held.scoring(scores))[1][0].low <= 0:
        theirs, own = measure(held.y, scores[1]).g_mean, seen.metrics.g_mean
        names = " and ".join(baseline.settings.replace("iq", "IQ").rsplit(", ", 1))
        luck = ", a lead that could be luck" if own > theirs else ""
        yield Caution(
            f"Not shown to be better than {names} alone.",
            f"On the {seen.part} rows its g-mean is {own:.2f} against {theirs:.2f}{luck}.",
        )


def _validation(study: Study) -> Iterator[Caution]:
    if study.validation and (sentence := answers.caution(study.validation)):
        other = (
            ""
            if judges_choice(study) or not study.choice
            else " That was another way of choosing than the present one."
        )
        yield Caution("Validation did not bear it out.", sentence + other)


def _needs(study: Study, seen: Evidence) -> Iterator[Caution]:
    needs = decision.applicable_needs(study)
    if lacks := unmet(needs, seen.metrics, decision.features_used(study, study.solved.choice)):
        yield Caution("It does not meet your needs.", f"On the {seen.part} rows {' and '.join(lacks)}.")
    if needs.miss_cost:
        sensitivity, specificity = np.array(
            [(seen.metrics.sensitivity, seen.metrics.specificity), (1, 0), (0, 1)]
        ).T
        own, everyone, nobody = harm(sensitivity, specificity, seen.outlook.prevalence, needs.miss_cost)
        if min(everyone, nobody) <= own:
            yield Caution(
                "At these costs it does not pay.",
                f"Treating {'everyone' if everyone < nobody else 'nobody'} as a case would do no more harm.",
            )


def _reuse(study: Study) -> Iterator[Caution]:
    if study.reused:
        yield Caution(
            f"Test rows of this data have been used {len(study.own_looks)} times.",
            "If another look guided this choice, its test figures are optimistic too.",
        )
