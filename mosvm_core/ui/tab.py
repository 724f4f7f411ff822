"""Which study a browser tab is on."""

import streamlit as st

from mosvm_core.study.saving.shelf import is_token, new_token
from mosvm_core.ui.assets import asset
from mosvm_core.ui.state.workspace import Workspace, workspace_for

TOKEN = "study"  # its name in the URL and in the session


def tie_to_browser() -> None:
    """A reload begins a new session, and a lesson's address has no token. The browser then supplies it."""
    linked = st.query_params.get(TOKEN, "")
    known = linked if is_token(linked) else st.session_state.get(TOKEN)
    mount = st.components.v2.component("mosvm_tab", js=asset("tab.js"))
    kept = mount(key="tab", data={"token": known}, on_token_change=lambda: None).get("token")
    if not known and isinstance(kept, str) and is_token(kept):
        st.session_state[TOKEN] = kept


def workspace() -> Workspace | None:
    """None if the tab's study is gone. Its token goes in the URL, so that a refresh finds it again."""
    own = st.session_state.get(TOKEN)
    token = st.query_params.get(TOKEN) or own or new_token()
    if not is_token(token):
        return None
    work = workspace_for(token)
    unknown = (
        TOKEN in st.query_params and token != own and not (work.study or work.jobs or work.keeper.trouble)
    )
    if unknown or work.keeper.deleted:
        return None
    st.session_state[TOKEN] = token
    if st.query_params.get(TOKEN) != token:
        st.query_params[TOKEN] = token
    return work


def start_anew() -> None:
    st.session_state[TOKEN] = st.query_params[TOKEN] = new_token()
