"""How every page shows a figure and offers a table."""

from typing import TYPE_CHECKING, Any

import streamlit as st

from mosvm_core import text
from mosvm_core.plots import theme

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go

IMAGE_FORMAT = "image_format"


def chart_config() -> dict[str, Any]:
    return theme.config(st.session_state.get(IMAGE_FORMAT, "SVG").lower())


def show_chart(figure: "go.Figure", key: str, alt: str | None = None) -> None:
    st.plotly_chart(figure, key=key, config=chart_config(), alt=alt)


def download_csv(table: "pd.DataFrame", name: str, label: str = "Download as CSV") -> None:
    st.download_button(
        label,
        lambda: text.csv(table),
        f"{name}.csv",
        "text/csv",
        key=f"download_{name}",
        on_click="ignore",
        icon=":material/download:",
    )
