"""What are the trade-offs, and how good is this point?"""

import streamlit as st

from mosvm_core import text
from mosvm_core.study.front_summary import certificate, points_table
from mosvm_core.ui import session, shell
from mosvm_core.ui.front.controls import show_controls
from mosvm_core.ui.front.explorer import show_explorer
from mosvm_core.ui.widgets import notices
from mosvm_core.ui.widgets.cautions import show_cautions
from mosvm_core.ui.widgets.charts import download_csv

work = session.begin("Front")
study, problem = session.front_so_far(work)
front = study.solved.front

colour = show_controls(work, study, problem)
with st.container():
    if front.note:
        notices.info(front.note)
    elif problem and study.unfinished:
        st.caption(
            f"**Unfinished:** it was stopped at {len(front):,} of {study.settings.n_points:,} points, "
            "before the recommended classifier was worked out."
        )
    else:
        st.caption(
            "Each point is a classifier, and less is better on every axis. Drag to rotate, click to choose. "
            + text.markdown(certificate(study))
        )
show_explorer(work, study, colour, coarse=problem is None)

with st.container(horizontal=True, vertical_alignment="center"):
    download_csv(work.remember("points", front, lambda: points_table(study)), "front", "Download the points")
    shell.link("Compare", "Compare this choice with other methods")
    shell.link("Validate", "Find out what to expect on new people")
    shell.link("Decide", "Choose by clinical need")
if problem:
    show_cautions(work, study, problem)
