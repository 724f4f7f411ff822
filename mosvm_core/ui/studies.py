"""The recent studies, which a private server offers at its bare address."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import streamlit as st

from mosvm_core import text
from mosvm_core.study.saving.shelf import Shelved, new_token, shelved
from mosvm_core.ui import tab
from mosvm_core.ui.server import may_read_folders
from mosvm_core.ui.state.workspace import workspace_for

_AT_A_TIME = 6
_LISTED = "studies_listed"


def recent_studies() -> list[Shelved]:
    """One more than is listed, if there is one. A shared server lists none, since they are other people's."""
    return list(islice(shelved(), _n_listed() + 1)) if may_read_folders() else []


def show_studies(studies: Sequence[Shelved], first_page: st.Page) -> None:
    with st.container(width=960):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.title("Your studies", anchor=False)
            if st.button("Start a new study", type="primary", icon=":material/add:"):
                tab.start_anew()
                st.rerun()
        for study in studies[: _n_listed()]:
            _row(study, first_page)
        if len(studies) > _n_listed():
            more = {_LISTED: _n_listed() + 2 * _AT_A_TIME}
            st.button("Show older studies", type="tertiary", on_click=st.session_state.update, args=(more,))


def _n_listed() -> int:
    return int(st.session_state.get(_LISTED, _AT_A_TIME))


def _row(study: Shelved, first_page: st.Page) -> None:
    token = study.token
    with st.container(horizontal=True, vertical_alignment="center", border=True, key=f"study_{token}"):
        about = text.markdown(f"{study.saved} · {study.results}")
        st.markdown(f"**{text.markdown(study.name)}**  \n:gray[:small[{about}]]", width="stretch")
        if st.button("Open", key=f"open_{token}", disabled=not study.readable):
            st.switch_page(first_page, query_params={tab.TOKEN: token})
        if st.button("Rename", key=f"rename_{token}", type="tertiary", disabled=not study.readable):
            _rename(study)
        if st.button("Delete", key=f"delete_{token}", type="tertiary"):
            _delete(study)


@st.dialog("Rename the study")
def _rename(study: Shelved) -> None:
    with st.form("rename", border=False):
        name = st.text_input("Name", study.name, max_chars=100).strip()
        if st.form_submit_button("Save the name", type="primary"):
            work = workspace_for(study.token)
            work.update(lambda now: replace(now, name=name))
            work.keeper.flush()
            st.rerun()


@st.dialog("Delete the study?")
def _delete(study: Shelved) -> None:
    st.markdown(
        f"**{text.markdown(study.name)}** goes for good, with its history and the uploads that no other "
        "study here reads. Files in your own folders stay."
    )
    with st.container(horizontal=True):
        if st.button("Delete for good", type="primary", icon=":material/delete:"):
            workspace_for(study.token).delete()
            if st.session_state.get(tab.TOKEN) == study.token:
                st.session_state[tab.TOKEN] = new_token()
            st.rerun()
        if st.button("Keep it"):
            st.rerun()
