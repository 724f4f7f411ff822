"""Choosing a data set from the catalog."""

from pathlib import Path

import streamlit as st

from mosvm_core import text
from mosvm_core.datasets import DataSpec
from mosvm_core.datasets.catalog import adhd200
from mosvm_core.datasets.catalog import entries as catalog
from mosvm_core.errors import MosvmError
from mosvm_core.typed import unquoted
from mosvm_core.ui import session
from mosvm_core.ui.data.image_options import image_options
from mosvm_core.ui.server import may_read_folders
from mosvm_core.ui.state.workspace import Workspace
from mosvm_core.ui.widgets import notices
from mosvm_core.ui.widgets.labels import LABELS

_CHOSEN, _CHANGED, _LOADED = "catalog_entry", "catalog_changed", "catalog_loaded"
_HOW_TO_GET = f"Get it from [NITRC]({adhd200.RELEASE_PAGE}). {text.markdown(adhd200.HOW_TO_GET)}"


def catalog_picker(work: Workspace, asked: DataSpec) -> DataSpec | None:
    """The entry to read now, if one was just asked for. Nothing is downloaded without a click."""
    study, state = work.study, st.session_state
    source = study.data.source if study else session.FIRST_DATA
    loaded = source if catalog.is_entry(source) else None
    if _CHOSEN not in state or (state.get(_LOADED) != loaded and not state.get(_CHANGED)):
        state[_CHOSEN] = loaded
    state[_LOADED] = loaded

    choosing, about = st.columns([2, 3], gap="large", vertical_alignment="center")
    name = choosing.selectbox(
        "Data set",
        [entry.name for entry in catalog.entries()],
        index=None if loaded is None else 0,
        format_func=_title,
        key=_CHOSEN,
        on_change=lambda: state.update({_CHANGED: True}),
        placeholder="Choose a data set",
        label_visibility="collapsed",
    )
    changed = state.pop(_CHANGED, False)
    if name is None:
        return None
    entry = catalog.find_entry(name)
    credit = text.markdown(f"{entry.credit} ({entry.licence})")
    about.markdown(f"{text.markdown(entry.summary)}  \n:gray[:small[{credit}]]")
    if entry.access == "own copy" and not may_read_folders():
        st.info(f"{_HOW_TO_GET} This server is open to other machines, so zip that folder and upload it.")
        return None
    if entry.access == "own copy":
        wanted = _point_to_copy(entry.ready) or (changed and entry.ready)
    elif entry.ready:
        wanted = changed
    else:
        wanted = st.button(f"Download ({entry.size})", type="primary", icon=":material/download:")
    if wanted:
        return DataSpec(name)
    if entry.images and name == asked.source:
        return image_options(work, asked)
    return None


def _title(name: str) -> str:
    # The same before and after a download: a selectbox loses its choice when the label changes.
    entry = catalog.find_entry(name)
    tag = {"offline": "", "download": " · download", "own copy": " · your own copy"}[entry.access]
    return entry.title + tag


def _point_to_copy(known: bool) -> bool:
    """Whether the user has just named their copy of ADHD-200."""
    with st.expander(LABELS["own_copy"], expanded=not known):
        st.markdown(_HOW_TO_GET)
        with st.form("adhd200", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
            folder = st.text_input("Folder", str(adhd200.own_copy() or ""), placeholder="~/ADHD200")
            if not (st.form_submit_button("Use this copy", type="primary") and folder.strip()):
                return False
        try:
            adhd200.set_own_copy(Path(unquoted(folder)))
        except MosvmError as error:
            notices.error(error)
            return False
    return True
