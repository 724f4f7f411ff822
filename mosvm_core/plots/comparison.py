"""A comparison's figures. Each needs the stored record alone."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
import plotly.graph_objects as go

from mosvm_core import text
from mosvm_core.evaluation.runs import Run
from mosvm_core.evaluation.standings import (
    BETTER,
    MAJORITY,
    UNDECIDED,
    WORSE,
    Comparison,
    Standing,
    standings,
)
from mosvm_core.plots import theme
from mosvm_core.plots.front import PICKABLE
from mosvm_core.plots.parts import DASHES, Trace, error_bars, guide, rival_line
from mosvm_core.selection.points import PointScores
from mosvm_core.statistics.estimates import Estimate
from mosvm_core.statistics.metrics import measure

LINES = tuple(map(rival_line, range(len(DASHES))))  # for the highlighted rivals
HEIGHT = 450
_SYMBOLS = ("circle", "square", "triangle-up", "cross", "triangle-down", "x", "star")
_UNIT = {"range": [-0.03, 1.03], "dtick": 0.2, "showgrid": True}
_BESIDE = {"orientation": "v", "yref": "paper", "x": 1.01, "y": 1, "yanchor": "top", "font": {"size": 11}}
_MAX_CORNERS = 400


def ranking_figure(comparison: Comparison) -> go.Figure:
    ranked = _worth_drawing(comparison)
    chosen = [standing for standing in ranked if standing.run is comparison.choice]
    rivals = [standing for standing in ranked if standing.run is not comparison.choice]
    figure = theme.figure(
        _intervals(rivals, [each.g_mean for each in rivals], "Rivals", theme.RIVAL),
        _intervals(chosen, [chosen[0].g_mean], "Your choice", theme.CHOICE, "diamond", 12),
        xaxis={"title": f"g-mean on the {comparison.part} rows,<br>with its 95% interval", "zeroline": False},
        showlegend=True,  # as the differences have one, so that their rows line up side by side
        shapes=[guide(chosen[0].g_mean.value, theme.CHOICE)],
    )
    return figure.update_layout(_by_method(ranked))


def difference_figure(comparison: Comparison) -> go.Figure:
    """The choice's paired lead over each rival. Test rows only."""
    ranked = _worth_drawing(comparison)
    looks = {WORSE: theme.AHEAD, UNDECIDED: theme.LEVEL, BETTER: theme.BEHIND}
    traces = []
    for verdict, (name, colour, symbol) in looks.items():
        if alike := [standing for standing in ranked if standing.verdict == verdict]:
            differences = [standing.difference for standing in alike if standing.difference]
            traces.append(_intervals(alike, differences, name, colour, symbol))
    axis = {"title": "Your choice's g-mean<br>less the rival's", "zeroline": False}
    figure = theme.figure(*traces, xaxis=axis, showlegend=True, shapes=[guide(0)])
    return figure.update_layout(_by_method(ranked))


def roc_figure(comparison: Comparison, highlighted: Sequence[str] | None = None) -> go.Figure:
    """The choice and the `highlighted` methods (by default the best three) in colour, the rest faint."""
    ranked, y = standings(comparison), comparison.rows.y
    if highlighted is None:
        highlighted = [each.run.method for each in ranked if each.run is not comparison.choice][:3]
    traces = []
    for standing in ranked:
        run = standing.run
        if run is comparison.choice:
            layer, line = 2, {"color": theme.CHOICE, "width": 3.5}
        elif run.method in highlighted:
            layer, line = 1, {**rival_line(highlighted.index(run.method)), "width": 2}
        else:
            layer, line = 0, {"color": theme.FAINT, "width": 1}
        false_alarms, found = roc_points(y, comparison.scores(run))
        name = f"{text.plotly(run.title)}, AUC {standing.metrics.auc:.2f}"
        curve = {"type": "scatter", "mode": "lines", "x": false_alarms.tolist(), "y": found.tolist()}
        shown = {"name": name, "line": line, "showlegend": layer > 0, "legendrank": 2 - layer}
        traces.append((layer, {**curve, **shown, "hovertemplate": f"{name}<extra></extra>"}))
    return theme.figure(
        *(trace for _, trace in sorted(traces, key=lambda pair: pair[0])),
        xaxis={"title": f"False-alarm rate (1 − specificity)<br>on the {comparison.part} rows", **_UNIT},
        yaxis={"title": "Sensitivity", **_UNIT},
        height=HEIGHT,
    )


def roc_points(y: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The false-alarm rate and the sensitivity at each cut, thinned where there are very many."""
    order = np.argsort(-scores)
    cuts = np.flatnonzero(np.diff(scores[order], append=-np.inf))
    false_alarms, found = (np.append(0, side.cumsum()[cuts] / side.sum()) for side in (~y[order], y[order]))
    if len(cuts) <= _MAX_CORNERS:
        return false_alarms, found
    # Evenly along the curve, not by rank: rare cases fill the first few ranks, where the curve climbs.
    after = np.searchsorted(false_alarms + found, np.linspace(0, 2, _MAX_CORNERS // 2))
    kept = np.union1d(after, after[1:] - 1)  # both ends of a step, which ties can make long
    return false_alarms[kept], found[kept]


def rivals_on_front_figure(comparison: Comparison, points: Sequence[PointScores]) -> go.Figure:
    """Always on the validation rows: every point's test score would invite choosing by it."""

    def spot(run: Run, marker: dict[str, Any]) -> Trace:
        metrics, title = measure(comparison.validation.y, run.validation), text.plotly(run.title)
        rates = {"x": [metrics.specificity], "y": [metrics.sensitivity]}
        return {**rates, "name": title, "hovertext": [title], "marker": marker}

    front = {
        "x": [point.validation.specificity for point in points],
        "y": [point.validation.sensitivity for point in points],
        "name": "Front",
        "customdata": list(range(len(points))),
        "meta": PICKABLE,
        "hovertext": [f"Point {index}" for index in range(len(points))],
        "marker": {"color": theme.FRONT, "size": 5},
        "legendrank": 2,
    }
    choice = spot(comparison.choice, {"color": theme.CHOICE, "size": 15, "symbol": "diamond"})
    # Open markers, so that rivals with the same counts can all be seen.
    rivals = [
        spot(run, {"color": colour, "size": 11, "symbol": f"{symbol}-open", "line": {"width": 1.6}})
        for run, symbol, colour in zip(comparison.rivals, cycle(_SYMBOLS), cycle(theme.RIVALS))
        if not run.failure
    ]
    hover = "%{hovertext}<br>Sensitivity %{y:.2f}, specificity %{x:.2f}<extra></extra>"
    plain = {"type": "scatter", "mode": "markers", "hovertemplate": hover}
    return theme.figure(
        *(plain | trace for trace in (front, choice | {"legendrank": 1}, *rivals)),
        xaxis={"title": "Specificity<br>on the validation rows", **_UNIT},
        yaxis={"title": "Sensitivity", **_UNIT},
        legend=_BESIDE,
        height=HEIGHT,
    )


def _worth_drawing(comparison: Comparison) -> list[Standing]:
    """The majority class is left to the table: its g-mean is always 0, and would squash the axis."""
    return [standing for standing in standings(comparison) if standing.run.method != MAJORITY]


def _intervals(
    ranked: Sequence[Standing],
    estimates: Sequence[Estimate],
    name: str,
    colour: str,
    symbol: str = "circle",
    size: int = 10,
) -> Trace:
    return {
        "type": "scatter",
        "mode": "markers",
        "name": name,
        "x": [estimate.value for estimate in estimates],
        "y": [text.plotly(standing.run.title) for standing in ranked],
        "error_x": error_bars(estimates, colour),
        "customdata": [[estimate.low, estimate.high] for estimate in estimates],
        "marker": {"color": colour, "size": size, "symbol": symbol},
        "hovertemplate": "%{y}: %{x:.2f} (%{customdata[0]:.2f} to %{customdata[1]:.2f})<extra></extra>",
    }


def _by_method(ranked: Sequence[Standing]) -> dict[str, Any]:
    titles = [text.plotly(standing.run.title) for standing in ranked]
    order = {"type": "category", "categoryarray": titles, "range": [len(titles) - 0.5, -0.5], "dtick": 1}
    return {"yaxis": {**order, "showgrid": False}, "height": HEIGHT}
