"""What the lessons share: their opening, the toy set's sliders and the thing to try."""

from typing import Any

import plotly.graph_objects as go
import streamlit as st

from mosvm_core.lessons.toy import Toy
from mosvm_core.statistics.metrics import Metrics
from mosvm_core.ui.widgets.picker import View, show_view

_LAPTOP_HEIGHT = 768
_AROUND_SQUARE = 70  # how much taller than wide a square picture is, with its lettering
POINT = "point"  # the chosen point's key, which means nothing once the toy set changes


def in_url(key: str) -> dict[str, Any]:
    return {"key": key, "bind": "query-params"}


def introduce(title: str, idea: str) -> None:
    st.header(title, anchor=False)
    st.markdown(idea)


def suggest(text: str) -> None:
    st.info(f"**Try it.** {text}")


def show_picture(figure: go.Figure, key: str, alt: str, point: int | None = None, family: str = "") -> None:
    """Grows to fill a projector. With a `point` and its `family`, a click or an arrow key chooses another."""
    height = figure.layout.height
    room = f"clamp({height}px, 100vh - {_LAPTOP_HEIGHT - height}px, 40vw)"
    if figure.layout.yaxis.scaleanchor:  # or a square in a narrow column leaves its legend far below
        room = f"min({room}, 100cqw + {_AROUND_SQUARE}px)"
    view = View.of(figure, alt, family, room)
    show_view(view, key, point, lambda index: st.session_state.update({POINT: index}))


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
