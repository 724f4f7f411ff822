"""The Validate page's controls: what will be run, and starting it."""

import os
from dataclasses import replace
from typing import cast

import streamlit as st

from mosvm_core import text
from mosvm_core.datasets import Dataset
from mosvm_core.evaluation.execution.stages import with_usable_methods
from mosvm_core.evaluation.validation import plan as limits
from mosvm_core.evaluation.validation.description import describe
from mosvm_core.evaluation.validation.folds import sites_of
from mosvm_core.evaluation.validation.plan import BASELINE, PROTOCOLS, Plan
from mosvm_core.evaluation.validation.record import Validation
from mosvm_core.models.losses import LossCurve
from mosvm_core.models.registry import METHODS
from mosvm_core.study.record import Study
from mosvm_core.study.validations import keep, plan_for
from mosvm_core.ui.server import may_read_folders
from mosvm_core.ui.state.jobs import Job
from mosvm_core.ui.state.workspace import DATA, Workspace
from mosvm_core.ui.widgets.losses import show_losses
from mosvm_core.ui.widgets.popover import popover

JOB = "validate"
FIRST_PLAN = Plan(permutations=99, permute_rivals=False, learning_curve=True)
_PLAN, _SCHEDULER, _LOSSES = "validation_plan", "validation_scheduler", "validation_losses"
_LIVE_CURVES = 6


def next_plan(work: Workspace, study: Study, dataset: Dataset) -> Plan:
    """What the button would run: the latest settings, under the study's present rule."""
    latest = work.memo.get(_PLAN) or (study.validation.plan if study.validation else FIRST_PLAN)
    return with_usable_methods(dataset, plan_for(study, cast(Plan, latest)))[0]


def intent(work: Workspace, dataset: Dataset, plan: Plan) -> str:
    """What will be run, in Markdown."""
    lead, *rivals = (METHODS[name].title_for(dataset) for name in plan.methods)
    extras = [f"{plan.permutations} shuffles of the labels"] * bool(plan.permutations)
    extras += ["a learning curve"] * plan.learning_curve
    lines = [
        f"**On trial:** {lead}" + (f". **Rivals:** {', '.join(rivals)}." if rivals else "."),
        f"**How:** {text.markdown(describe(dataset, plan))}",
        "**What comes first:** expected performance." + (f" Then {' and '.join(extras)}." if extras else ""),
        "**What it costs:** it scores every row, the test rows too, so it is recorded as a look. "
        "You can cancel and resume, or use other pages meanwhile.",
    ]
    if scheduler := _scheduler(work):
        lines.append(f"**Where:** the data is sent to the Dask cluster at {text.markdown(scheduler)}.")
    why = "One split can flatter, so this repeats everything and judges it on people it has not seen."
    return "\n- ".join([why, *lines])


def show_controls(work: Workspace, study: Study, dataset: Dataset, plan: Plan) -> None:
    done = study.validation if study.validation and study.validation.plan == plan else None
    with st.container(horizontal=True, vertical_alignment="center"):
        slot = st.empty()  # keeps the popovers in their places when there is no button
        if not work.running(JOB) and not (done and done.complete):
            stopped = done or (JOB in work.jobs and work.jobs[JOB].cancelled)
            label = "Resume the validation" if stopped else "Run the validation"
            slot.button(
                label, type="primary", icon=":material/play_arrow:", on_click=_start, args=(work, plan)
            )
        popover("Settings", "tune", lambda: _settings_form(work, dataset, plan), work.jobs.get(JOB))
        if study.summary.covariates:
            popover("Covariates", "group", lambda: _covariates_form(work, study), work.jobs.get(DATA))


def show_live_losses(work: Workspace) -> None:
    curves = cast(dict, work.memo.get(_LOSSES, {}))
    show_losses(list(curves.values())[-_LIVE_CURVES:], "live_losses")


def _scheduler(work: Workspace) -> str:
    return str(work.memo.get(_SCHEDULER, os.environ.get("MOSVM_SCHEDULER", "")))


def _start(work: Workspace, plan: Plan) -> None:
    problem, scheduler = work.problem, _scheduler(work)
    if problem is None:
        return
    curves: dict[tuple[int, str], LossCurve] = {}
    work.memo |= {_PLAN: plan, _LOSSES: curves}

    def run(job: Job) -> None:
        from mosvm_core.evaluation.gathering import validate

        def store(validation: Validation) -> None:
            work.update(lambda study: keep(study, validation), job)

        def watch(fold: int, curve: LossCurve) -> None:
            curves[fold, curve.title] = curve

        store(
            validate(
                problem.dataset, plan, job.progress, scheduler=scheduler, on_partial=store, on_losses=watch
            )
        )

    work.start(JOB, "Validating", run)


def _settings_form(work: Workspace, dataset: Dataset, plan: Plan) -> None:
    titles = {
        name: method.title_for(dataset) for name, method in METHODS.items() if not method.obstacle(dataset)
    }
    names, rival_names = list(titles), [name for name in titles if name != BASELINE]
    protocols = [name for name in PROTOCOLS if name != "sites" or len(sites_of(dataset)[1]) > 1]
    with st.form("validation_settings", border=False, enter_to_submit=False, width=560):
        left, right = st.columns(2)
        lead = left.selectbox("Method on trial", names, names.index(plan.methods[0]), titles.__getitem__)
        protocol = right.selectbox(
            "Protocol", protocols, protocols.index(plan.protocol), PROTOCOLS.__getitem__
        )
        chosen = [name for name in plan.methods[1:] if name != BASELINE]
        rivals = st.multiselect("Rivals", rival_names, chosen, titles.__getitem__)
        left, middle, right = st.columns(3)
        folds = left.number_input("Folds", 2, limits.MAX_FOLDS, plan.folds)
        repeats = middle.number_input(
            "Repeats", 1, limits.MAX_REPEATS, plan.repeats, placeholder="3, or 10 splits"
        )
        permutations = right.number_input("Permutations", 0, limits.MAX_PERMUTATIONS, plan.permutations, 20)
        learning_curve = st.checkbox("Draw a learning curve", plan.learning_curve)
        # On a shared server, only whoever runs it may name a machine for it to connect to.
        scheduler = _scheduler(work)
        if may_read_folders():
            scheduler = st.text_input(
                "Dask scheduler",
                scheduler,
                placeholder="Empty: this machine's cores",
                help="An address such as tcp://127.0.0.1:8786. The data is sent to that cluster.",
            ).strip()
        if st.form_submit_button("Run with these settings", type="primary"):
            work.memo[_SCHEDULER] = scheduler
            plan = replace(
                plan,
                methods=(lead, *rivals),
                protocol=protocol,
                folds=folds,
                repeats=repeats,
                permutations=permutations,
                learning_curve=learning_curve,
            )
            _start(work, plan)
            st.rerun()


def _covariates_form(work: Workspace, study: Study) -> None:
    spec, settings, known = study.data, study.settings, study.summary.covariates
    with st.form("validation_covariates", border=False, width=340):
        added = list(spec.covariates)
        if study.summary.kind != "table":  # a table's own columns are predictors already
            added = st.multiselect("Add as predictors", list(dict.fromkeys([*known, *added])), added)
        removed = st.multiselect("Regress out, inside each fold", known, settings.features.regress_out)
        st.caption("This changes the study on every page, so its front and results start afresh.")
        if st.form_submit_button("Apply", type="primary"):
            features = replace(settings.features, regress_out=tuple(removed))
            if tuple(added) != spec.covariates:
                work.load(replace(spec, covariates=tuple(added)), replace(settings, features=features))
            elif features != settings.features:
                work.resplit(replace(settings, features=features))
            st.rerun()
