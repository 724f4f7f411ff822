"""Messages from the library, which may quote users' text, so they are never read as Markdown."""

from collections.abc import Sequence

import streamlit as st

from mosvm_core.ui.widgets.labels import worded


def error(message: object) -> None:
    st.error(worded(message), icon=":material/error:")


def warning(message: object) -> None:
    warnings([message])


def warnings(messages: Sequence[object]) -> None:
    """One box for all of them, or nothing for none."""
    bullet = "- " * (len(messages) > 1)
    if messages:
        st.warning("\n".join(bullet + worded(one) for one in messages), icon=":material/warning:")


def info(message: object) -> None:
    st.info(worded(message), icon=":material/info:")
