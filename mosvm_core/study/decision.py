"""A study's choice as a clinic would read it. The page and the report show these same records."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from mosvm_core.errors import InputError
from mosvm_core.evaluation.statistics.calibration import RiskBand, platt_scale, risk_bands
from mosvm_core.evaluation.statistics.clinic import CROWD, Outlook, outlook, percent, percent_range
from mosvm_core.evaluation.validation.folds import rows_of
from mosvm_core.selection.choice import Choice
from mosvm_core.selection.metrics import Metrics
from mosvm_core.selection.needs import Needs
from mosvm_core.selection.points import OPTIMISM
from mosvm_core.selection.problem import Problem
from mosvm_core.selection.procedure import Procedure
from mosvm_core.selection.weighing import Shortlist
from mosvm_core.study.history import split_words
from mosvm_core.study.record import Study
from mosvm_core.study.workflow import follow
from mosvm_core.wording import counted

MAX_PINS = 4


@dataclass(frozen=True)
class Evidence:
    """How the choice did on the best rows that may be seen: the test rows once it is committed to."""

    part: Literal["validation", "test"]
    metrics: Metrics
    people: tuple[int, int]  # the cases and controls that the rows come from
    outlook: Outlook

    @property
    def basis(self) -> str:
        m = self.metrics
        counts = f"On the {self.part} rows it {m.tally}."
        if self.people != (m.found + m.missed, m.cleared + m.false_alarms):
            cases, others = counted(self.people[0], "case"), counted(self.people[1], "other")
            counts += f" The intervals count each person or group once, which gives {cases} and {others}."
        return counts if self.part == "test" else f"{counts} {OPTIMISM}"


def evidence(study: Study) -> Evidence:
    look = study.commitment
    if look and look.test:
        return _evidence(study, "test", look.test)
    return _evidence(study, "validation", study.offered.scores_of(study.solved.choice).validation)


def _evidence(study: Study, part: Literal["validation", "test"], metrics: Metrics) -> Evidence:
    people = study.summary.people_in(part)
    return Evidence(part, metrics, people, outlook(metrics, prevalence(study), people))


def prevalence(study: Study) -> float:
    return study.needs.prevalence or study.summary.prevalence


def prevalence_note(study: Study) -> str:
    share = f"{100 * prevalence(study):.3g}%"
    if study.needs.prevalence:
        return f"At the stated prevalence of {share}."
    return f"At this data's prevalence of {share}. Where cases are rarer, fewer of the alarms will be right."


def features_used(study: Study, choice: Choice) -> int:
    return int(np.count_nonzero(choice.linear(study.solved.front)[0]))


def shortlist_of(study: Study) -> Shortlist | None:
    return study.offered.shortlist(study.needs)


def applicable_needs(study: Study) -> Needs:
    return study.offered.applicable(study.needs)


def needs_sentence(study: Study) -> str:
    stated = applicable_needs(study).in_words()
    return f"Asked for: {stated}." if stated else "None was stated."


def recommendation(study: Study) -> Choice:
    """For the stated needs, or else by the default rule."""
    return study.offered.choose(Procedure.recommended(study.settings, study.needs))


def state_needs(study: Study, needs: Needs) -> Study:
    """Record the needs, and take the recommendation unless they only change how results read."""
    if needs.bearing() == study.needs.bearing():
        return replace(study, procedure=replace(study.procedure, needs=needs))
    return follow(study, Procedure.recommended(study.settings, needs))


def why(study: Study) -> str:
    """The reason for the present choice, in the light of the needs as they stand."""
    choice, advised = study.solved.choice, recommendation(study)
    if same(choice, advised):
        return advised.reason
    listed = shortlist_of(study)
    if listed and not choice.is_blend and listed.qualifies[choice.points[0]]:
        return f"Picked by hand. It meets your needs, though {advised.title} is recommended."
    return f"Picked by hand. {advised.title} is {'recommended' if not listed or listed.met else 'nearest'}."


def same(one: Choice, other: Choice) -> bool:
    """Whether they are one classifier, however each was arrived at."""
    return (one.points, one.shares, one.threshold) == (other.points, other.shares, other.threshold)


def pin(study: Study) -> Study:
    choice = study.solved.choice
    if any(same(choice, pinned) for pinned in study.pins):
        return study
    if len(study.pins) >= MAX_PINS:
        raise InputError(f"At most {MAX_PINS} classifiers can be pinned. Unpin one first.")
    return replace(study, pins=(*study.pins, choice))


def unpin(study: Study, choice: Choice) -> Study:
    return replace(study, pins=tuple(pinned for pinned in study.pins if not same(pinned, choice)))


def pins_table(study: Study) -> pd.DataFrame:
    """One column a pin. All are judged on the validation rows, so that they compare fairly."""

    def column(choice: Choice) -> dict[str, str]:
        clinic = _evidence(study, "validation", study.offered.scores_of(choice).validation).outlook
        return {
            f"Missed, of {CROWD:,} seen": str(clinic.missed),
            f"False alarms, of {CROWD:,} seen": str(clinic.false_alarms),
            **{name: f"{percent(r.value)} ({percent_range(r)})" for name, r in clinic.rates().items()},
            f"{study.solved.features.unit.capitalize()} used": f"{features_used(study, choice):,}",
        }

    return pd.DataFrame({choice.title: column(choice) for choice in study.pins}).reset_index(names="Figure")


def looks_table(study: Study) -> pd.DataFrame:
    """Every use of test rows that the study has made, on any data."""
    return pd.DataFrame(
        {
            "When (UTC)": look.time[:16].replace("T", " "),
            "Where": look.where,
            "What": look.what,
            "Data": look.data,
            "Seed": look.seed,
            "Split": split_words(look.fractions),
            "Test g-mean": f"{look.test.g_mean:.2f}" if look.test else "all rows",
        }
        for look in study.looks
    )


def open_rows(study: Study) -> np.ndarray:
    """The rows that `evidence` rests on."""
    return study.split.test if study.commitment else study.split.validation


def calibration(study: Study, problem: Problem) -> tuple[RiskBand, ...]:
    """Risks are learned on the validation rows, and checked on the test rows once those are open."""
    _, front, choice = study.solved

    learned, rows = study.split.validation, open_rows(study)
    scale = platt_scale(problem.y[learned], choice.scores(front, problem.matrix(learned)))
    return risk_bands(
        rows_of(problem.dataset).only(rows).scoring(choice.scores(front, problem.matrix(rows))), scale
    )


def calibration_note(study: Study) -> str:
    check = (
        "checked here on the test rows"
        if study.commitment
        else "shown here on those same rows, so the fit is optimistic"
    )
    return (
        f"Scores are turned into risks on the validation rows, and {check}. Near the diagonal, a risk means "
        "what it says, for people like those in this data."
    )
