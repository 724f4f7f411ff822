"""Step 4: the classifier, the report and the study, as files."""

from collections.abc import Callable

import streamlit as st

from mosvm_core import text
from mosvm_core.errors import InputError
from mosvm_core.selection.problem import Problem
from mosvm_core.study import decision
from mosvm_core.study.export import classifier
from mosvm_core.study.record import Study
from mosvm_core.study.saving import store
from mosvm_core.ui.decide import relying
from mosvm_core.ui.decide.shared import classifier_of, next_step
from mosvm_core.ui.state.workspace import Workspace
from mosvm_core.ui.widgets import notices
from mosvm_core.ui.widgets.actions import commit_button


def show(work: Workspace, study: Study, problem: Problem | None) -> None:
    exported = classifier_of(work, study, problem)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(text.markdown(classifier.describe(exported)), width="stretch")
        commit_button(work, study, problem, "Decide")

    cards = st.columns(3, border=True)
    with cards[0]:
        try:
            content = classifier.classifier_bytes(exported)
        except InputError as refusal:
            notices.warning(refusal)
        else:
            about = "Scores new people, in the next step or from a terminal. It holds no person's rows."
            _offer("classifier", about, lambda: content, f"classifier{classifier.SUFFIX}")
    with cards[2]:
        _offer(
            "study",
            f"Reopens all of this as you left it. {store.privacy_note(study)}",
            lambda: store.study_bytes(work.study or study),
            f"study{store.SUFFIX}",
        )
    # The slow part of a report runs here, under a progress bar, and not behind its button.
    explanation = relying.explanation_so_far(work, study, problem)

    def report() -> str:
        from mosvm_core.report import render_report

        return render_report(study, problem, explanation=explanation)

    with cards[1]:
        _offer(
            "report",
            "Defends the choice: one file that opens offline and prints. It names anyone who was left out.",
            report,
            "report.html",
            waiting=work.running(relying.JOB),
        )

    st.subheader("Looks at the test rows", anchor=False)
    if study.looks:
        st.table(decision.looks_table(study).map(text.markdown), hide_index=True, border="horizontal")
    else:
        st.caption(
            "None so far. Each is kept in the study, under any seed or split, and stated in the report."
        )
    next_step(5)


def _offer(what: str, about: str, make: Callable[[], bytes | str], name: str, waiting: bool = False) -> None:
    st.subheader(f"The {what}", anchor=False)
    with st.container(height="stretch"):
        st.caption(about)
    st.download_button(
        f"Download the {what}",
        make,
        name,
        key=f"take_{what}",
        on_click="ignore",
        icon="spinner" if waiting else ":material/download:",
        disabled=waiting,
    )
