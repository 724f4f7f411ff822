"""The toy set from above: people, boundaries, margins and slacks."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from mosvm_core.lessons.rivals import Voting
from mosvm_core.lessons.toy import Boundary, Toy
from mosvm_core.plots import theme
from mosvm_core.plots.lessons.board import board, segments
from mosvm_core.plots.parts import Trace

_FAR = 60  # past the edge of any picture


def boundary_figure(toy: Toy, boundary: Boundary) -> go.Figure:
    return _plane(toy, *_sides(boundary))


def slack_figure(toy: Toy, boundary: Boundary, proximal: bool = False) -> go.Figure:
    """Each person is tied to their class's line: if they fall short of it, or always if it is `proximal`."""
    traces = _sides(boundary)
    if boundary.coef.any():
        X, y = toy.people()
        shortfall = np.where(y, 1, -1) - boundary.scores(X)
        counted = proximal | (np.where(y, shortfall, -shortfall) > 1e-9)
        feet = X + np.outer(shortfall, boundary.coef / (boundary.coef @ boundary.coef))
        for members, level, colour in ((~y, -1, theme.NEGATIVE), (y, 1, theme.POSITIVE)):
            ties = segments(X[members & counted], feet[members & counted])
            traces.append(_line(ties, color=theme.tint(colour, 0.55), width=1.3))
            traces.append(_line(_level(boundary, level), color=colour, width=2.5, dash="dash"))
    return _plane(toy, *traces)


def neighbourhood_figure(toy: Toy, voting: Voting) -> go.Figure:
    grid = {"type": "contour", "x": voting.ticks, "y": voting.ticks, "showscale": False, "hoverinfo": "skip"}
    traces: list[Trace] = [
        {
            **grid,
            "z": voting.score.astype(np.float32),
            "contours": {"start": 0.001, "end": 0.001, "size": 1},
            "colorscale": [[0, theme.tint(theme.NEGATIVE, 0.0)], [1, theme.tint(theme.POSITIVE, 0.2)]],
            "line": {"color": theme.CHOICE, "width": 3},
        }
    ]
    labels = []
    for index in np.unique(voting.neighbourhood):
        inside = voting.neighbourhood == index
        outline = {"type": "constraint", "operation": "=", "value": 0.5}
        line = {"color": theme.MUTED, "width": 1.5, "smoothing": 1.3}
        traces.append(
            {**grid, "z": inside.astype(np.int8), "contours": outline, "line": line, "showlegend": False}
        )
        up, across = np.mean(voting.ticks[np.argwhere(inside)], axis=0).tolist()
        labels.append(
            {"x": across, "y": up, "text": f"<b>{_letter(index)}</b>", "showarrow": False, "font_size": 26}
        )
    return _plane(toy, *traces).update_layout(annotations=labels)


def voters_figure(voting: Voting, min_accuracy: float) -> go.Figure:
    neighbourhood, member = (np.asarray(index) for index in np.indices(voting.competence.shape))
    across = neighbourhood + (member / member.max() - 0.5) * 0.6

    def members(mask: np.ndarray, name: str, **marker: Any) -> Trace:
        return {
            "type": "scatter",
            "mode": "markers",
            "x": across[mask],
            "y": voting.competence[mask],
            "customdata": member[mask] + 1,
            "name": name,
            "marker": {"size": 9, **marker},
            "hovertemplate": "Member %{customdata}: %{y:.0%}<extra></extra>",
        }

    names = [f"<b>{_letter(index)}</b>: {count}" for index, count in enumerate(voting.votes.sum(axis=1))]
    return board(
        members(voting.votes, "Votes", color=theme.RIVAL),
        members(~voting.votes, "Sits out", color=theme.MUTED, symbol="circle-open"),
        _line(
            np.array([[-0.5, min_accuracy], [len(names) - 0.5, min_accuracy]]), color=theme.MUTED, dash="dash"
        ),
        xaxis={"tickvals": list(range(len(names))), "ticktext": names, "zeroline": False, "tickangle": 0},
        xaxis_title_text="Voters in each neighbourhood",
        yaxis={"title_text": "A member's accuracy there", "tickformat": ".0%"},
        showlegend=True,
    )


def _letter(index: int) -> str:
    return chr(ord("A") + index)


def _plane(toy: Toy, *traces: Trace) -> go.Figure:
    X, y = toy.people()
    people = [
        {
            "type": "scatter",
            "mode": "markers",
            "x": X[members, 0],
            "y": X[members, 1],
            "name": f"{members.sum()} {name}",
            "marker": {"color": colour, "symbol": symbol, "size": size},
            "hoverinfo": "skip",
        }
        for members, name, colour, symbol, size in (
            (~y, "controls", theme.NEGATIVE, "triangle-up", 8),
            (y, "cases", theme.POSITIVE, "circle", 10),
        )
    ]
    axis = {"range": [-toy.reach, toy.reach], "constrain": "domain", "showgrid": False, "zeroline": False}
    axis |= {"showticklabels": False, "ticks": "", "showline": True, "mirror": True, "linecolor": theme.GRID}
    return board(
        *traces,
        *people,
        xaxis={**axis, "title_text": "Simulated measurement 1"},
        yaxis={**axis, "title_text": "Simulated measurement 2", "scaleanchor": "x", "constraintoward": "top"},
        legend={"x": 0.5, "xanchor": "center", "traceorder": "reversed"},
    )


def _sides(boundary: Boundary) -> list[Trace]:
    """The boundary, with the side that is called ill shaded."""
    shade = {"fill": "toself", "fillcolor": theme.tint(theme.POSITIVE, 0.12)}
    if not boundary.coef.any():
        everywhere = _FAR * np.array([[-1, -1], [-1, 1], [1, 1], [1, -1]])
        return [_line(everywhere, width=0) | shade] if boundary.intercept > 0 else []
    ends, length = _level(boundary, 0), np.linalg.norm(boundary.coef)
    beyond = ends[::-1] + boundary.coef / length * (_FAR + abs(boundary.intercept) / length)
    return [_line(np.vstack([ends, beyond]), width=0) | shade, _line(ends, color=theme.CHOICE, width=4)]


def _level(boundary: Boundary, score: float) -> np.ndarray:
    """Two far points of the line on which the classifier gives this score."""
    length = np.linalg.norm(boundary.coef)
    normal = boundary.coef / length
    return normal * (score - boundary.intercept) / length + np.outer([-_FAR, _FAR], [-normal[1], normal[0]])


def _line(rows: np.ndarray, **line: Any) -> Trace:
    look = {"mode": "lines", "line": line, "showlegend": False, "hoverinfo": "skip"}
    return {"type": "scatter", "x": rows[:, 0], "y": rows[:, 1], **look}
