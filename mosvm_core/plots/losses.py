"""Networks' losses by epoch."""

from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from mosvm_core.models.losses import LossCurve
from mosvm_core.plots import theme

HEIGHT = 280
_GAP = 0.06


def loss_figure(curves: Sequence[LossCurve]) -> go.Figure:
    """One panel for each network, with its folds drawn over each other."""
    titles = list(dict.fromkeys(curve.title for curve in curves))
    traces: list[dict[str, Any]] = []
    axes: dict[str, Any] = {}
    for panel, title in enumerate(titles):
        number = str(panel + 1) if panel else ""
        folds = [curve for curve in curves if curve.title == title]
        placed = {"xaxis": f"x{number}", "yaxis": f"y{number}", "showlegend": not panel}
        traces += [trace | placed | {"legendgroup": trace["name"]} for trace in _traces(folds)]
        start = panel * (1 + _GAP) / len(titles)
        shared = {"gridcolor": theme.GRID, "zeroline": False, "automargin": True}
        axes[f"xaxis{number}"] = shared | {
            "domain": [start, min(start + (1 + _GAP) / len(titles) - _GAP, 1)],
            "anchor": f"y{number}",
            "title": {"text": f"<b>{title}</b>, epoch"},
            "range": [0, max(10, *(len(fold.training) + 1 for fold in folds))],
        }
        axes[f"yaxis{number}"] = shared | {
            "anchor": f"x{number}",
            "rangemode": "tozero",
            "title": {"text": "" if panel else "Loss (lower is better)"},
        }
    return theme.figure(*traces, height=HEIGHT, **axes)


def _traces(folds: Sequence[LossCurve]) -> list[dict[str, Any]]:
    def lines(name: str, losses: list[tuple[float, ...]], colour: str, dash: str) -> dict[str, Any]:
        # None parts one fold from the next, so that any number of folds is one trace.
        return {
            "name": name,
            "x": [epoch for fold in losses for epoch in (*range(1, len(fold) + 1), None)],
            "y": [loss for fold in losses for loss in (*fold, None)],
            "mode": "lines",
            "line": {"color": colour, "dash": dash, "width": 2 if len(folds) == 1 else 1},
        }

    kept = {
        "name": "Epoch kept",
        "x": [fold.kept_epoch for fold in folds],
        "y": [(fold.held_out or fold.training)[fold.kept_epoch - 1] for fold in folds],
        "mode": "markers",
        "marker": {"color": theme.VALIDATION, "size": 9, "symbol": "diamond"},
    }
    traces = [
        lines("Training", [fold.training for fold in folds], theme.TRAIN, "dot"),
        lines("Held out", [fold.held_out for fold in folds], theme.VALIDATION, "solid"),
        kept,
    ]
    return [trace | {"type": "scatter", "hovertemplate": "Epoch %{x}: %{y:.3f}"} for trace in traces]
