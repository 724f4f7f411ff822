"""Why a need that is met on a few cases fails on new ones, and what a promise does about it."""

import streamlit as st

from mosvm_core.lessons.needs import N_STUDIES, run_studies
from mosvm_core.plots.lessons.thresholds import many_studies_figure, one_study_figure
from mosvm_core.ui.lessons.controls import in_url, introduce, show_picture, suggest

CASE_COUNTS = (6, 12, 22, 50, 100, 200, 400)


def show() -> None:
    introduce(
        "Met on a dozen cases, missed on new ones",
        "A threshold that finds **just enough** of a study's cases is fitted to their luck: a few cases "
        "seldom include the hardest. **mosvm** lowers it until the need holds on new people with the "
        "confidence that you ask for, or says that it cannot promise. The price is false alarms.",
    )
    left, middle, right = st.columns([5, 5, 3.4])
    with right:
        n_cases = st.select_slider("Held-out cases in a study", CASE_COUNTS, 12, **in_url("cases"))
        need = st.slider("Sensitivity needed", 70, 95, 90, 5, format="%d%%", **in_url("find"))
        confidence = st.slider("Confidence", 50, 99, 90, format="%d%%", **in_url("sure"))
        studies = run_studies(n_cases, need, confidence)
        study, plain = studies.typical, studies.just_enough
        st.markdown(f"**mosvm says:** {studies.promises[study].sentence}")
        suggest("Go to 22 cases, then 400. Is “just enough” ever safe?")
    with left:
        found = (studies.cases[study] >= plain.cuts[study]).sum()
        st.markdown(
            f"**A typical simulated study**  \n“Just enough” finds **{found} of {n_cases}**, "
            f"and **{plain.sensitivity[study]:.1%}** of new cases."
        )
        show_picture(one_study_figure(studies), "lesson_study", "One study's cases and its two thresholds")
    with middle:
        st.markdown(
            f"**{N_STUDIES} such studies**  \nFalse alarms in 100 controls go from "
            f"**{100 * plain.false_alarm_rate:.0f}** to "
            f"**{100 * studies.promised.false_alarm_rate:.0f}**."
        )
        about = "Each study's sensitivity on new people under both thresholds, against the need"
        show_picture(many_studies_figure(studies), "lesson_studies", about)
