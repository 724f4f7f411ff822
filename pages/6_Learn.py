"""How does this work, and how do people fool themselves?"""

import streamlit as st

from mosvm_core.ui import shell, tab
from mosvm_core.ui.lessons import basics, nbi, needs, pitfalls, rivals
from mosvm_core.ui.lessons.controls import in_url

LESSONS = {
    "Accuracy": basics.accuracy,
    "Objectives": basics.objectives,
    "NBI": nbi.show,
    "Weights": basics.weights,
    "Rivals": rivals.show,
    "Pitfalls": pitfalls.show,
    "Needs": needs.show,
}

shell.open_page("Learn")
st.query_params.pop(tab.TOKEN, None)  # this address is meant to be shared, and a study's token is private

lesson = st.segmented_control(
    "Lesson",
    list(LESSONS),
    default="Accuracy",
    required=True,
    label_visibility="collapsed",
    **in_url("lesson"),
)
LESSONS[lesson]()

with st.container(horizontal=True, vertical_alignment="center"):
    st.caption("Everyone here is simulated. To share this view, copy the address.", width="content")
    shell.link("Front", "See the front of a whole data set")
