"""The component that reports clicks on Plotly points, in 3-D too, and leaves the camera alone."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from importlib.resources import files
from typing import Any

import plotly.graph_objects as go
import streamlit as st
from streamlit.components.v1 import declare_component

from mosvm_core.digest import digest
from mosvm_core.ui.assets import asset
from mosvm_core.ui.widgets.charts import chart_config


@dataclass(frozen=True)
class View:
    """What the browser holds, so that it can answer a click without the server."""

    layout: str  # our own HTML, with `data-figure` and `data-field` elements to fill
    figures: Mapping[str, str]  # Plotly JSON
    family: str  # equal for views whose point ids mean the same; a click on another family is dropped
    fields: Mapping[int, Mapping[str, str]] = field(default_factory=dict)  # each point's text
    labels: Mapping[str, str] = field(default_factory=dict)  # text that is the same for all points

    @cached_property
    def payload(self) -> dict[str, Any]:
        """Encoded once, since every rerun sends it. The browser redraws only the parts that differ."""
        parts = {"figures": self.figures, "words": json.dumps([self.fields, self.labels])}
        return {**parts, "layout": self.layout, "family": self.family, "version": digest(self.layout, parts)}

    @classmethod
    def of(cls, figure: go.Figure, alt: str, family: str = "", height: str = "") -> "View":
        """One figure. With a `family`, a click on a PICKABLE trace or an arrow key picks a point."""
        in_3d = any(trace.type == "scatter3d" for trace in figure.data)
        role = 'role="application" tabindex="0"' if family or in_3d else 'role="img"'
        if family:
            alt += ". Click a point, or step through them with the arrow keys"
        if in_3d:
            alt += ". To rotate, drag or hold Shift with the arrow keys"
        size = f"height: {height or f'{figure.layout.height}px'}"
        layout = f'<div data-figure="only" {role} aria-label="{escape(alt)}" style="{size}"></div>'
        return cls(layout, {"only": figure.to_json(validate=False)}, family)


def show_view(
    view: View, key: str, selected: int | None = None, on_pick: Callable[[int], None] = lambda point: None
) -> None:
    """Redrawn in place, where Streamlit's own chart would go blank. `on_pick` runs before the rerun."""

    def latest_pick() -> dict[str, Any]:
        return (st.session_state.get(key) or {}).get("pick") or {}

    def picked() -> None:
        pick = latest_pick()
        # The browser can send a pick again after its figure has left the page, undoing a later choice.
        if pick.get("family") == view.family and pick["serial"] != st.session_state.get(f"{key}_taken"):
            st.session_state[f"{key}_taken"] = pick["serial"]
            on_pick(int(pick["id"]))

    config = chart_config()
    data = {
        **view.payload,
        "key": key,
        "selected": selected,
        "answered": latest_pick().get("serial"),
        "config": config | {"scrollZoom": False},  # the wheel scrolls the page; the toolbar zooms
    }
    _mount("mosvm_picker", asset("picker.css"), data, key=key, on_pick_change=picked)


def load_ahead() -> None:
    """Have the browser load plotly.js, which takes a second or so, before a figure needs it."""
    _mount("mosvm_loader", None, {})


def _mount(name: str, css: str | None, data: dict[str, Any], **options: Any) -> None:
    # A first-generation component that is never drawn makes Streamlit serve the plotly package's own script.
    scripts = declare_component("plotly", path=str(files("plotly") / "package_data"))
    mount = st.components.v2.component(name, js=asset("picker.js"), css=css, isolate_styles=False)
    mount(data=data | {"plotly": f"component/{scripts.name}/plotly.min.js"}, **options)
