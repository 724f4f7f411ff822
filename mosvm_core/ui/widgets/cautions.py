"""The study's one list of cautions: the gravest in view, and the others folded away."""

from collections.abc import Sequence

import streamlit as st

from mosvm_core.selection.problem import Problem
from mosvm_core.study.cautions import Caution, cautions
from mosvm_core.study.record import Study
from mosvm_core.ui.state.workspace import Workspace
from mosvm_core.ui.widgets.labels import worded

_SLOT = "cautions_slot"


def leave_room() -> None:
    """Called as a page's heading is drawn."""
    st.session_state[_SLOT] = st.container(horizontal=True, vertical_alignment="center", key="cautions")


def show_cautions(work: Workspace, study: Study, problem: Problem | None) -> None:
    """They go beside the title, wherever this is called. The data's warnings are among them."""
    found = work.remember("cautions", (study, problem), lambda: cautions(study, problem))
    if not found:
        return
    gravest, *others = found
    with st.session_state[_SLOT]:
        st.warning(_paragraphs([gravest]), icon=":material/warning:")
        if others:
            st.popover(f"{len(others)} more", key="more_cautions").markdown(_paragraphs(others), width=520)


def _paragraphs(found: Sequence[Caution]) -> str:
    return "\n\n".join(f"**{worded(one.headline)}** {worded(one.detail)}" for one in found)
