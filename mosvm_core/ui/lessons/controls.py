"""What the lessons share: their opening, the toy set's sliders and the thing to try."""

from html import escape
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from mosvm_core.lessons.toy import Toy
from mosvm_core.selection.metrics import Metrics
from mosvm_core.ui.picker import View, show_view

POINT = "on"  # the chosen point's key, which means nothing once the toy set changes


def in_url(key: str) -> dict[str, Any]:
    return {"key": key, "bind": "query-params"}


def introduce(title: str, idea: str) -> None:
    st.header(title, anchor=False)
    st.markdown(idea)


def suggest(text: str) -> None:
    st.info(f"**Try it.** {text}", icon=":material/touch_app:")


def show_picture(figure: go.Figure, key: str, alt: str) -> None:
    """Unlike Streamlit's chart, this redraws in place: no flicker under a slider, and the camera stays."""
    layout = f'<div data-figure="only" role="img" aria-label="{escape(alt)}" style="height: {figure.layout.height}px">'
    show_view(
        View(layout + "</div>", {"only": figure.to_json(validate=False)}, ""), None, lambda _: None, key
    )


def toy_sliders() -> Toy:
    def forget_point() -> None:
        st.session_state[POINT] = None

    usual = Toy()
    look: dict[str, Any] = {"format": "%d%%", "on_change": forget_point}
    cases = st.slider("Share who are ill", 2, 50, usual.case_percent, 2, **look, **in_url("ill"))
    overlap = st.slider("Overlap", 0, 90, usual.overlap_percent, 10, **look, **in_url("overlap"))
    return Toy(cases, overlap)


def show_outcome(metrics: Metrics) -> None:
    st.markdown(
        f"On new people it finds **{metrics.sensitivity:.0%}** of cases and clears "
        f"**{metrics.specificity:.0%}** of controls: g-mean **{metrics.g_mean:.2f}**."
    )
