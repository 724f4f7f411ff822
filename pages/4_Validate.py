"""Would the whole procedure hold on new people? Does it beat chance, and sex, age and IQ?"""

import streamlit as st

from mosvm_core import text
from mosvm_core.ui import session, shell, sidebar
from mosvm_core.ui.progress import show_job
from mosvm_core.ui.validation_answers import show_answers
from mosvm_core.ui.validation_plan import JOB, next_plan, show_controls, show_intent, show_live_losses

work = session.begin("Validate")
study, problem = session.need_data(work)
session.show_warnings(study)
show_job(work, JOB, live=lambda _: show_live_losses(work))
sidebar.refresh(work)

study = work.study or study
validation, plan = study.validation, next_plan(work, study, problem.dataset)
with st.container():
    if validation is None:
        show_intent(work, problem.dataset, plan)
    else:
        simulated = "Simulated data. " if validation.simulated else ""
        st.caption(text.markdown(simulated + validation.procedure))
        if validation.plan.rule != plan.rule:
            st.warning(
                "Your choice has changed since this validation, so it does not judge the classifier that "
                "you would export. Run it again.",
                icon=":material/warning:",
            )
        elif validation.plan != plan:
            st.info("The results below are of the run before this one.", icon=":material/history:")
show_controls(work, study, problem.dataset, plan)

if validation:
    show_answers(validation)
    shell.link("Decide", "Choose by clinical need, and take the classifier away")
