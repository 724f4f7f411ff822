"""Two other ideas of what a classifier should do, on the same toy set."""

import streamlit as st

from mosvm_core.lessons import rivals
from mosvm_core.plots.lessons import plane
from mosvm_core.ui.lessons.controls import in_url, introduce, show_outcome, show_picture, suggest, toy_sliders


def show() -> None:
    introduce(
        "The rivals",
        "The **proximal SVM** pulls *everyone* toward a line. The **ensemble** lets only locally accurate "
        "members vote.",
    )
    pictures, right = st.columns([10, 3.4])
    with right:
        rival = st.radio(
            "Rival", ["PSVM", "Ensemble"], horizontal=True, label_visibility="collapsed", **in_url("rival")
        )
        if rival == "PSVM":
            setting = st.select_slider(
                "Pull of each person, ν", [0.001, 0.01, 0.1, 1.0, 10.0], 1.0, **in_url("nu")
            )
        else:
            setting = st.slider("Accuracy needed to vote, λ", 0.5, 1.0, 0.75, 0.05, **in_url("needed"))
        balanced = st.toggle("Weigh the classes equally", **in_url("balanced"))
        toy = toy_sliders()
    left, middle = pictures.columns(2)
    if rival == "PSVM":
        boundary = rivals.proximal(toy, setting, balanced)
        with left:
            show_picture(
                plane.slack_figure(toy, boundary, proximal=True), "lesson_plane", "PSVM's proximal planes"
            )
        with middle:
            st.space("medium")
            st.markdown(
                "Squared distances to two **proximal planes** make one linear system, so the proximal SVM "
                "(PSVM) is very fast. "
                "The price: people who are far on the *right* side pull as hard as mistakes do, "
                "and the larger class pulls hardest."
            )
            show_outcome(boundary.on_new_people(toy))
            suggest(
                "Weigh the classes equally: the boundary moves toward the controls. Then weaken the pull: "
                "the dashed lines move apart."
            )
        return
    voting = rivals.voting(toy, setting, balanced)
    with left:
        show_picture(plane.neighbourhood_figure(toy, voting), "lesson_plane", "The ensemble's neighbourhoods")
    with middle:
        show_picture(plane.voters_figure(voting, setting), "lesson_voters", "Who votes in each neighbourhood")
    with right:
        show_outcome(voting.on_new_people)
        suggest(f"Raise λ. Where do the {rivals.N_MEMBERS} curved SVMs lose their votes?")
