"""Widgets that show a value which the study, a job or another tab may change too."""

import streamlit as st


def showing(key: str, value: object) -> str:
    """The key for a widget that is to show `value`.

    Its state is written only if it differs: a needless write reaches the browser late, and undoes a click.
    While a job is applying a change, `value` must be what was asked for.
    """
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return key
