import pytest
from streamlit.testing.v1 import AppTest

from mosvm_core.study.saving.shelf import new_token
from mosvm_core.ui.state.workspace import Workspace
from mosvm_core.ui.validate import controls as validation_plan


def controls(work, study, dataset):
    import streamlit as st

    from mosvm_core.ui.validate.controls import intent, next_plan, show_controls

    plan = next_plan(study, dataset)
    st.markdown(intent(dataset, plan))
    show_controls(work, study, dataset, plan)


@pytest.mark.parametrize("private", [True, False])
def test_only_a_private_server_lets_visitors_name_a_scheduler(cancer, monkeypatch, private):
    monkeypatch.setattr(validation_plan, "may_read_folders", lambda: private)
    monkeypatch.setenv("MOSVM_SCHEDULER", "ours")
    work, (study, problem) = Workspace(new_token()), cancer
    page = AppTest.from_function(controls, args=(work, study, problem.dataset), default_timeout=120)
    page.session_state["popover Settings"] = True
    page.run()
    assert [field.value for field in page.text_input] == ["ours"] * private
    assert "the data is sent to the Dask cluster at ours" in page.markdown[0].value
    assert not work.jobs
