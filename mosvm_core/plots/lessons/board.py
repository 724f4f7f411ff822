"""What the lessons' pictures share."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from mosvm_core.plots import theme
from mosvm_core.plots.parts import Trace

HEIGHT = 450  # on a laptop
BELOW_TOOLBAR = 1 - theme.TOOLBAR / HEIGHT  # in a 3-D picture, which has no margin
_FONT = {"size": 15}  # legible from the back of a room


def board(*traces: Trace, **layout: Any) -> go.Figure:
    lettering = {"title": {"font": _FONT}, "tickfont": {"size": 13}}
    figure = theme.figure(
        *traces, height=HEIGHT, font=_FONT, legend_font=_FONT, xaxis=lettering, yaxis=lettering
    )
    return figure.update_layout(**layout)


def for_narrow_column(front: go.Figure) -> go.Figure:
    """The Front page's 3-D figure, in one colour and turned so that both ends show."""
    marker = {"color": theme.FRONT, "size": 4, "showscale": False}
    front.update_traces(marker=marker, selector={"name": "Front"})
    return front.update_layout(height=HEIGHT, scene_camera_eye={"x": 1.8, "y": 1.05, "z": 0.7})


def segments(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Rows for one line trace that joins each start to its end."""
    return np.stack([starts, ends, np.full_like(starts, np.nan)], axis=1).reshape(-1, starts.shape[1])
