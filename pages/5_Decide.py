"""Which classifier meets my needs, what does it rely on, and how do I take it away?"""

import streamlit as st

from mosvm_core.ui import session
from mosvm_core.ui.decide import choosing, expecting, exporting, relying, scoring
from mosvm_core.ui.decide.shared import STEP, STEPS, need_choice
from mosvm_core.ui.widgets.cautions import show_cautions

work = session.begin("Decide")
study, problem = need_choice(work)
show_cautions(work, study, problem)

steps = (choosing.show, expecting.show, relying.show, exporting.show, scoring.show)
for tab, show in zip(st.tabs(STEPS, key=STEP, on_change="rerun", bind="query-params"), steps, strict=True):
    if tab.open:
        with tab:
            show(work, study, problem)
