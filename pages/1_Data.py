"""What was read, who was left out and why, and how is it split?"""

import streamlit as st

from mosvm_core import text
from mosvm_core.ui import session
from mosvm_core.ui.data import view as data_view
from mosvm_core.ui.data.atlas_view import atlas_comparison
from mosvm_core.ui.data.form import show_form
from mosvm_core.ui.data.source import asked_for, go_back, show_source
from mosvm_core.ui.state.workspace import DATA

work = session.begin("Data")
with st.container(border=True):
    waiting = show_source(work) and show_form(work)

ready = None if waiting else session.data_if_ready(work)
if waiting or (ready and asked_for(work) != ready[0].data and not work.running(DATA)):
    if work.study:
        st.button(f"Go back to {text.markdown(work.study.summary.title)}", on_click=go_back, args=(work,))
    st.stop()
if ready is None:
    st.stop()
study, problem = ready
dataset = problem.dataset

data_view.show_heading(study, dataset)
session.show_warnings(study)
left, right = st.columns([2, 3], gap="large")
with left:
    data_view.show_split(work, study, dataset)
with right:
    data_view.show_picture(work, study, problem)
data_view.show_values(work, study, dataset)
atlas_comparison(work)
data_view.show_account(dataset)
