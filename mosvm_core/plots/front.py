"""The front in 3-D, and its flat views.

A trace whose `customdata` holds point indices and whose `meta` is PICKABLE can be clicked in the dashboard.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import plotly.graph_objects as go
from scipy.spatial import ConvexHull

from mosvm_core.front import Front
from mosvm_core.plots import theme
from mosvm_core.selection.points import PointScores

if TYPE_CHECKING:
    from mosvm_core.study.record import Study

PICKABLE = "pickable"
BLEND = -1  # stands for a blend where a point index is expected


COLOURS: dict[str, Callable[[PointScores, int], float]] = {
    "Validation g-mean": lambda point, used: point.validation.g_mean,
    "Validation sensitivity": lambda point, used: point.validation.sensitivity,
    "Validation specificity": lambda point, used: point.validation.specificity,
    "Train g-mean": lambda point, used: point.train.g_mean,
    "Features used": lambda point, used: used,
}


def study_figure(
    study: "Study", colour: str = "Validation g-mean", lit: np.ndarray | None = None
) -> go.Figure:
    """A study's front, with its best point and its recommended blend marked."""
    features, front, _ = study.solved
    blend = () if study.recommended.is_point else study.offered.blend_objectives
    return front_figure(
        front,
        [COLOURS[colour](point, used) for point, used in zip(study.points, front.n_used, strict=True)],
        colour.replace("Features", features.unit.capitalize()),
        best=study.best.points[0],
        blend=np.array(blend) if blend else None,
        lit=lit,
    )


def front_figure(
    front: Front,
    colour: Sequence[float] | np.ndarray,
    colour_title: str = "Validation g-mean",
    *,
    best: int | None = None,
    blend: np.ndarray | None = None,
    lit: np.ndarray | None = None,
) -> go.Figure:
    """`best` is marked, `blend` is a blend's objectives, and points outside the mask `lit` are grey."""
    colour = np.asarray(colour, dtype=float)
    shown = ~front.dominated if lit is None else lit & ~front.dominated
    hover = np.array([f"Point {i}<br>{colour_title} {value:.3g}" for i, value in enumerate(colour)])

    def points(mask: np.ndarray, name: str, marker: dict[str, Any], **more: Any) -> dict[str, Any]:
        ids = np.flatnonzero(mask)
        return _markers(front.objectives[ids], ids.tolist(), name, marker, hover[ids].tolist(), **more)

    bar = {"title": {"text": colour_title, "side": "right"}, "thickness": 10, "len": 0.6, "outlinewidth": 0}
    scale = {"color": colour[shown].tolist(), "colorscale": theme.SEQUENTIAL, "colorbar": bar}
    outline = {"color": theme.MUTED, "width": 1}
    traces = [
        *surface(front),
        points(shown, "Front", {"size": 5, "line": outline, **scale}, showlegend=False),
        points(~shown & ~front.dominated, "Does not qualify", {"size": 2.5, "color": theme.MUTED}),
        points(front.dominated, "Dominated hit", {"size": 2, "color": theme.MUTED, "symbol": "square"}),
    ]
    if best is not None:
        marker = {"size": 7, "color": theme.CHOICE, "symbol": "square", "line": outline}
        traces.append(points(np.arange(len(front)) == best, "Best single point on validation", marker))
    if blend is not None:
        marker = {"size": 7, "color": theme.CHOICE, "symbol": "diamond", "line": outline}
        traces.append(
            _markers(
                blend[None],
                [BLEND],
                "Recommended blend" if lit is None else "Default blend",
                marker,
                ["A blend of points"],
            )
        )
    return theme.figure(*(trace for trace in traces if len(trace["x"])), **scene_layout())


def scene_layout() -> dict[str, Any]:
    """The three objective axes, seen so that the front's bowl opens toward the viewer."""
    axes = {
        name: {
            "title": {"text": title},
            "gridcolor": theme.SCENE_GRID,
            "zerolinecolor": theme.MUTED,
            "showspikes": False,
            "rangemode": "tozero",
            "nticks": 5,
        }
        for name, title in zip(("xaxis", "yaxis", "zaxis"), _AXES, strict=True)
    }
    camera = {"eye": {"x": 2.0, "y": 0.65, "z": 0.6}, "center": {"x": 0, "y": -0.05, "z": -0.17}}
    return {
        "scene": {**axes, "camera": camera, "aspectmode": "cube"},
        "margin": {"l": 0, "r": 0, "t": 0, "b": 0},
        "legend": {"yref": "paper", "itemsizing": "constant"},
        "height": 470,
    }


def slack_figure(front: Front) -> go.Figure:
    norm, missed, false_alarms = front.objectives.T
    return theme.figure(
        _dots(norm, missed, "Missed cases", theme.POSITIVE),
        _dots(norm, false_alarms, "False alarms", theme.NEGATIVE, "triangle-up"),
        xaxis_title=theme.NORM,
        yaxis_title="Training slack, Σξ+ and Σξ−",
    )


def g_mean_figure(front: Front, points: Sequence[PointScores]) -> go.Figure:
    norm = front.objectives[:, 0]
    return theme.figure(
        _dots(norm, [point.train.g_mean for point in points], "Train", theme.TRAIN, "circle-open"),
        _dots(norm, [point.validation.g_mean for point in points], "Validation", theme.VALIDATION),
        xaxis_title=theme.NORM,
        yaxis={"title": "g-mean", "range": [-0.04, 1.04]},
    )


def rates_figure(points: Sequence[PointScores]) -> go.Figure:
    def dots(part: str, colour: str, symbol: str) -> dict[str, Any]:
        metrics = [getattr(point, part) for point in points]
        rates = [one.specificity for one in metrics], [one.sensitivity for one in metrics]
        return _dots(*rates, part.capitalize(), colour, symbol)

    return theme.figure(
        dots("train", theme.TRAIN, "circle-open"),
        dots("validation", theme.VALIDATION, "circle"),
        xaxis={"title": "Specificity", "range": [-0.04, 1.04]},
        yaxis={"title": "Sensitivity", "range": [-0.04, 1.04]},
    )


# Model size is drawn upward, so the two kinds of error lie side by side on the floor.
_AXES = (theme.MISSED, theme.FALSE_ALARMS, theme.NORM)


def xyz(objectives: np.ndarray) -> dict[str, list[float]]:
    """Rows of (‖w‖₁, Σξ+, Σξ−) as the coordinates of a 3-D trace."""
    z, x, y = objectives.T.tolist()
    return {"x": x, "y": y, "z": z}


def _markers(
    objectives: np.ndarray, ids: list[int], name: str, marker: dict[str, Any], hover: list[str], **more: Any
) -> dict[str, Any]:
    return {
        "type": "scatter3d",
        "mode": "markers",
        **xyz(objectives),
        "customdata": ids,
        "meta": PICKABLE,
        "name": name,
        "marker": marker,
        "hovertext": hover,
        "hoverinfo": "text",
        **more,
    }


def surface(front: Front) -> list[dict[str, Any]]:
    """The faces of the points' hull that look toward the origin. The true front is convex too."""
    corners = front.objectives[~front.dominated]
    if len(corners) < 4:
        return []
    hull = ConvexHull(corners / np.maximum(corners.max(axis=0), 1e-12), qhull_options="QJ")
    faces = hull.simplices[(hull.equations[:, :3] < 1e-3).all(axis=1)]
    # The hull also spans the gap between the rim and the far anchors, which would hide the bowl's shape.
    norms = hull.points[faces, 0]
    spans_gap = (norms.min(axis=1) < 0.03) & (norms.max(axis=1) > max(0.2, 10 / len(corners)))
    i, j, k = faces[~spans_gap].T.tolist()
    look = {"color": theme.FRONT, "opacity": 0.22, "hoverinfo": "skip", "lighting": {"ambient": 0.9}}
    return [{"type": "mesh3d", **xyz(corners), "i": i, "j": j, "k": k, **look}] if i else []


def _dots(x: Any, y: Any, name: str, colour: str, symbol: str = "circle") -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": "markers",
        "x": list(x),
        "y": list(y),
        "customdata": list(range(len(x))),
        "meta": PICKABLE,
        "name": name,
        "marker": {"color": colour, "size": 6, "opacity": 0.9, "symbol": symbol},
        "hovertemplate": "Point %{customdata}<br>%{x:.3g}, %{y:.3g}<extra></extra>",
    }
