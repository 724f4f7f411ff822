"""Two thresholds for one need: in one study, and over many."""

import numpy as np
import plotly.graph_objects as go

from mosvm_core.lessons.needs import CASE_MEAN, Studies, Thresholds
from mosvm_core.plots import theme
from mosvm_core.plots.lessons.board import board
from mosvm_core.plots.parts import Trace, guide

_HEIGHT = 380
_BARE = {"showticklabels": False, "showgrid": False, "zeroline": False}
_CLEAR = {"left": 4, "right": -4}  # pixels between a line and its name, by the name's anchor
_REACH = 3.4  # of the score axis, either side of the cases' mean


def one_study_figure(studies: Studies) -> go.Figure:
    """The typical study's cases, under the curve of all the cases that they were drawn from."""
    study = studies.typical
    cases, scores = studies.cases[study], CASE_MEAN + np.linspace(-_REACH, _REACH, 120)
    curve = _trace(scores, np.exp(-((scores - CASE_MEAN) ** 2) / 2), "New cases", mode="lines")
    curve |= {"line": {"color": theme.TEST}, "fill": "tozeroy", "fillcolor": theme.tint(theme.TEST, 0.2)}
    dots = _trace(cases, _scattered(len(cases), -0.15, 0.09), "The study's cases", mode="markers")
    dots["marker"] = {"color": theme.POSITIVE, "size": 11 if len(cases) <= 50 else 6, "opacity": 0.85}
    lines, names = [], []
    for (name, colour, rule), side in zip(_rules(studies), ("left", "right"), strict=True):
        cut = rule.cuts[study]
        lines.append(_trace([cut, cut], [-0.28, 1.2], mode="lines", line={"color": colour, "width": 3}))
        names.append(
            _words(name, cut, 1.2, xanchor=side, yanchor="top", xshift=_CLEAR[side], font={"color": colour})
        )
    return board(
        curve,
        *lines,
        dots,
        xaxis={"title_text": "Score: left of a threshold is missed", "range": scores[[0, -1]], **_BARE},
        yaxis={"range": [-0.3, 1.2], **_BARE},
        annotations=names,
        height=_HEIGHT,
    )


def many_studies_figure(studies: Studies) -> go.Figure:
    """A dot for each study under each rule, hollow where it falls short of the need."""
    need, traces, names = studies.promised.need, [], []
    for row, (name, colour, rule) in enumerate(_rules(studies)):
        marker = {"color": colour, "size": 6, "symbol": np.where(rule.met, "circle", "circle-open").tolist()}
        heights = _scattered(len(rule.cuts), -row, 0.27)
        traces.append(_trace(rule.sensitivity, heights, mode="markers", marker=marker))
        words = f"{name}: met in {rule.met.mean():.0%}"
        if rule is studies.promised and not studies.promises[studies.typical].kept:
            words += ", not promised"
        names.append(_words(words, 0, 0.42 - row, xref="paper", xanchor="left", font={"color": colour}))
    keys = [
        _trace([None], [None], name, mode="markers", marker={"color": theme.MUTED, "size": 9, "symbol": mark})
        for name, mark in (("Falls short", "circle-open"), ("Meets the need", "circle"))
    ]
    lowest = min(studies.just_enough.sensitivity.min(), studies.promised.sensitivity.min(), 2 * need - 1.1)
    return board(
        *traces,
        *keys,
        xaxis={
            "title_text": "Sensitivity on new people",
            "range": [lowest - 0.02, 1.01],
            "tickformat": ".0%",
            "showgrid": False,
            "ticks": "outside",
            "tickcolor": theme.MUTED,
        },
        yaxis={"range": [-1.35, 0.55], **_BARE},
        margin_r=24,  # for the last tick
        shapes=[guide(need)],
        annotations=[*names, _words("Need", need, 1, yref="paper", yanchor="bottom")],
        height=_HEIGHT,
    )


def _rules(studies: Studies) -> list[tuple[str, str, Thresholds]]:
    return [("Just enough", theme.RIVAL, studies.just_enough), ("mosvm", theme.CHOICE, studies.promised)]


def _scattered(count: int, middle: float, reach: float) -> np.ndarray:
    """Heights that only keep dots apart."""
    return middle + np.random.default_rng(0).uniform(-reach, reach, count)


def _trace(x: object, y: object, name: str = "", **look: object) -> Trace:
    return {
        "type": "scatter",
        "x": x,
        "y": y,
        "name": name,
        "showlegend": bool(name),
        "hoverinfo": "skip",
        **look,
    }


def _words(text: str, x: float, y: float, **look: object) -> dict[str, object]:
    return {"text": f"<b>{text}</b>", "x": x, "y": y, "showarrow": False, **look}
