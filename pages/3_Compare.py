"""How does my choice stand against every other method, on the same split?"""

import streamlit as st

from mosvm_core import text
from mosvm_core.evaluation.standings import summary
from mosvm_core.ui import session, shell, sidebar
from mosvm_core.ui.compare import view
from mosvm_core.ui.compare.experiments import show_experiments
from mosvm_core.ui.widgets import notices
from mosvm_core.ui.widgets.cautions import show_cautions
from mosvm_core.ui.widgets.losses import show_losses

work = session.begin("Compare")
_, problem = session.need_front(work)

toolbar = st.container()
study, comparison = view.keep_up(work, problem)
sidebar.refresh(work)
with toolbar:
    view.show_toolbar(work, study, problem, comparison)

st.write(text.markdown(work.remember("verdict", comparison, lambda: summary(comparison))))
with st.container():
    show_cautions(work, study, problem)
    notices.warnings(
        [f"{one.title} has no result. {one.failure}" for one in comparison.absent if one.applies]
    )

view.show_figures(work, study, comparison)
view.show_table(work, study, comparison)
view.show_methods(comparison, problem)
view.show_curves(work, study, comparison)
with st.container():
    show_losses([run.losses for run in comparison.rivals if run.losses], "losses")
show_experiments(work, view.fits_of(work, problem))

with st.container(horizontal=True):
    shell.link("Front", "Choose another point")
    shell.link("Validate", "One split is noisy: repeat the contest on every fold")
