"""The lessons' flat charts of results."""

import numpy as np
import plotly.graph_objects as go

from mosvm_core.lessons.toy import Spread
from mosvm_core.plots import theme
from mosvm_core.plots.front.scene import CASE_SLACK, CONTROL_SLACK
from mosvm_core.plots.lessons.board import board, segments
from mosvm_core.plots.parts import Trace, guide
from mosvm_core.statistics.metrics import METRIC_NAMES, Metrics


def rates_figure(boundary: Metrics, nobody: Metrics) -> go.Figure:
    names = "accuracy", "sensitivity", "specificity", "g_mean"

    def bars(metrics: Metrics, name: str, colour: str) -> Trace:
        return {
            "type": "bar",
            "orientation": "h",
            "x": [getattr(metrics, rate) for rate in names],
            "y": [METRIC_NAMES[rate] for rate in names],
            "name": name,
            "marker": {"color": colour},
            "texttemplate": "%{x:.2f}",
            "textposition": "outside",
            "cliponaxis": False,
            "hoverinfo": "skip",
        }

    return board(
        bars(boundary, "This boundary", theme.CHOICE),
        bars(nobody, "“Nobody is ill”", theme.MUTED),
        xaxis={"range": [0, 1.2], "showticklabels": False, "showgrid": False, "title_text": "On new people"},
        yaxis={"autorange": "reversed", "tickfont_size": 15, "showgrid": False, "ticksuffix": " "},
    )


def spread_figure(spread: Spread, scale: np.ndarray) -> go.Figure:
    """The front seen from above. A dot's area is the number of fits that landed on it."""
    dots = {
        "type": "scatter",
        "mode": "markers+text",
        "x": spread.objectives[:, 1],
        "y": spread.objectives[:, 2],
        "text": [f"×{count}" if count >= 10 else "" for count in spread.counts],
        "textposition": "top center",
        "customdata": spread.counts,
        "marker": {"size": 8 * np.sqrt(spread.counts), "color": theme.FRONT, "opacity": 0.9},
        "cliponaxis": False,
        "hovertemplate": "%{customdata} landed here<extra></extra>",
    }
    return board(
        dots,
        xaxis={"title_text": CASE_SLACK, "range": np.array([-0.07, 1.15]) * scale[1]},
        yaxis={"title_text": CONTROL_SLACK, "range": np.array([-0.09, 1.2]) * scale[2]},
        height=380,
        margin_t=10,
    )


def pitfall_figure(studies: np.ndarray) -> go.Figure:
    """Each study's reported g-mean, tied to its true one."""
    rows = np.arange(1.0, len(studies) + 1)
    reported, true = (np.column_stack([column, rows]) for column in studies.T)

    def trace(points: np.ndarray, **look: object) -> Trace:
        return {"type": "scatter", "x": points[:, 0], "y": points[:, 1], "hovertemplate": "%{x:.2f}", **look}

    return board(
        trace(segments(true, reported), mode="lines", line={"color": theme.MUTED}, showlegend=False),
        trace(
            true,
            mode="markers",
            name="On new people",
            marker={"color": theme.TEST, "size": 13, "symbol": "square"},
        ),
        trace(reported, mode="markers", name="As reported", marker={"color": theme.VALIDATION, "size": 15}),
        xaxis={"title_text": "g-mean", "range": [-0.03, 1.03], "tickvals": [0, 0.25, 0.5, 0.75, 1]},
        xaxis_ticktext=["0", "0.25", "0.5: a coin toss", "0.75", "1"],
        yaxis={
            "title_text": "Simulated studies",
            "showticklabels": False,
            "showgrid": False,
            "zeroline": False,
        },
        shapes=[guide(0.5) | {"layer": "below"}],
        height=400,
    )
