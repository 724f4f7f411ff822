"""Step 1: state the needs, see which points meet them, and pin a few."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from mosvm_core import text
from mosvm_core.plots.front import study_figure
from mosvm_core.selection.needs import MAX_MISS_COST
from mosvm_core.selection.problem import Problem
from mosvm_core.study import decision
from mosvm_core.study.column_rules import UNDER_PCA
from mosvm_core.study.record import Study
from mosvm_core.ui.decide.shared import NEED, next_step, part_badge
from mosvm_core.ui.state.workspace import Workspace
from mosvm_core.ui.widgets.actions import (
    change,
    commit_button,
    family,
    finish_button,
    picker_for,
    point_id,
    take,
)
from mosvm_core.ui.widgets.bound import showing
from mosvm_core.ui.widgets.charts import download_csv
from mosvm_core.ui.widgets.picker import View, show_view

_WIDTH = 190  # of a need's box, in pixels: on a narrow screen the row wraps and no hint is cut off
_COLOUR = "The colour, g-mean, is 1 for no errors and 0.5 for a coin toss."


def show(work: Workspace, study: Study, problem: Problem | None) -> None:
    _needs(work, study)
    left, right = st.columns([3, 2], gap="large")
    with left:
        _front(work, study)
    with right:
        _choice(work, study, problem)
    if study.pins:
        _pins(work, study)


def _needs(work: Workspace, study: Study) -> None:
    needs, row = decision.applicable_needs(study), st.container(horizontal=True)

    def ask(
        name: str, label: str, scale: int, low: float, high: float | None, step: float, **more: object
    ) -> None:
        key, value = NEED + name, getattr(needs, name)
        shown = None if value is None else type(step)(round(value * scale, 6))

        def changed() -> None:
            typed = st.session_state[key]
            given: dict[str, Any] = {name: typed / scale if typed and scale != 1 else typed or None}
            change(work, study, lambda now: decision.state_needs(now, replace(now.needs, **given)))

        options = {"placeholder": "Any", "format": "%g" if isinstance(step, float) else None, **more}
        row.number_input(
            label, low, high, None, step, key=showing(key, shown), on_change=changed, width=_WIDTH, **options
        )  # type: ignore[call-overload]

    under_pca = study.solved.features.unit == "components"
    in_data = study.summary.prevalence
    ask("min_sensitivity", "Cases to find, %", 100, 0.0, 100.0, 5.0, help="The least sensitivity.")
    ask("min_specificity", "Others to clear, %", 100, 0.0, 100.0, 5.0, help="The least specificity.")
    cost_help = "How many false alarms are as bad as one missed case."
    ask(
        "miss_cost",
        "Cost of a miss",
        1,
        1 / MAX_MISS_COST,
        MAX_MISS_COST,
        1.0,
        help=cost_help,
        placeholder="In false alarms",
    )
    prevalence_help = "The prevalence: how many of the people you see have the condition."
    ask(
        "prevalence",
        "Cases in your clinic, %",
        100,
        0.1,
        99.9,
        1.0,
        help=prevalence_help,
        placeholder=f"{in_data:.0%} in the data",
    )
    ask(
        "max_features",
        "Most features",
        1,
        1,
        None,
        1,
        disabled=under_pca,
        placeholder="Not under PCA" if under_pca else "Any",
        help=UNDER_PCA if under_pca else "The most measurements that the classifier may use.",
    )


def _front(work: Workspace, study: Study) -> None:
    lit = decision.meeting_needs(study)
    key = study.front, None if lit is None else lit.tobytes()
    view = work.remember("lit_front", key, lambda: _plain_front(study, lit))
    about = (
        "Each dot is a classifier. State a need above, and those that meet it stay lit."
        if lit is None
        else f"{lit.sum() or 'None'} of {len(lit)} classifiers meet your needs on the validation rows."
    )
    st.caption(f"{about} {_COLOUR}")
    show_view(view, "decide_front", point_id(study.solved.choice), picker_for(work, study))


def _plain_front(study: Study, lit: np.ndarray | None) -> View:
    """Without the axes' symbols and numbers: sums of slack would be mistaken for counts of people."""
    figure = study_figure(study, lit=lit).update_layout(height=420)
    for axis in (figure.layout.scene[f"{name}axis"] for name in "xyz"):
        axis.update(title_text=axis.title.text.partition(",")[0], showticklabels=False)
    return View.of(figure, "The front", family(study))


def _choice(work: Workspace, study: Study, problem: Problem | None) -> None:
    choice, seen, advised = study.solved.choice, decision.evidence(study), decision.recommendation(study)
    pinned = any(decision.same(choice, other) for other in study.pins)
    with st.container(border=True, key="choice"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader(choice.title, anchor=False, width="content")
            part_badge(study)
        st.caption(text.markdown(decision.why(study)))
        st.markdown(text.markdown(seen.outlook.sentence(study.class_names[0])))
        st.caption(text.markdown(seen.basis))
        with st.container(horizontal=True):
            full = len(study.pins) >= decision.MAX_PINS
            st.button(
                "Pinned" if pinned else "Pin",
                key="pin",
                icon=":material/keep:",
                disabled=pinned or full,
                help=f"Set up to {decision.MAX_PINS} side by side.",
                on_click=change,
                args=(
                    work,
                    study,
                    lambda now: decision.pin(now) if len(now.pins) < decision.MAX_PINS else now,
                ),
            )
            commit_button(work, study, problem, "Decide")
    with st.container(horizontal=True, vertical_alignment="center"):
        if not decision.same(choice, advised):
            st.button(f"Take {advised.title.lower()}", on_click=take, args=(work, study, advised))
        if problem:
            finish_button(work, study)
        next_step(2)


def _pins(work: Workspace, study: Study) -> None:
    st.subheader("Side by side", anchor=False)
    st.caption(
        "On the validation rows, so optimistic; 95% intervals in brackets. "
        + text.markdown(decision.prevalence_note(study))
    )
    table = decision.pins_table(study)
    st.table(table.map(text.markdown), hide_index=True, border="horizontal")
    with st.container(horizontal=True):
        for choice in study.pins:
            with st.container(horizontal=True, gap="xxsmall", width="content"):
                taken = decision.same(choice, study.solved.choice)
                st.button(
                    f"Choose {choice.title.lower()}",
                    disabled=taken,
                    on_click=take,
                    args=(work, study, choice),
                )
                unpin = partial(decision.unpin, choice=choice)
                st.button(
                    "Unpin", key=f"unpin {choice.title}", type="tertiary", on_click=work.update, args=(unpin,)
                )
        download_csv(table, "pins")
