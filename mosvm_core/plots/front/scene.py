"""The pieces of a front in 3-D.

A trace whose `customdata` holds point indices and whose `meta` is PICKABLE can be clicked in the dashboard.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from scipy.spatial import ConvexHull

from mosvm_core.front import Front
from mosvm_core.plots import theme
from mosvm_core.plots.parts import Trace

PICKABLE = "pickable"
# Where a point index is expected: the blend, and a classifier with its own threshold or columns.
BLEND, TAILORED = -1, -2
CASE_SLACK, CONTROL_SLACK = "Case slack, Σξ+", "Control slack, Σξ−"
OUTLINE = {"color": theme.MUTED, "width": 1}


def front_figure(front: Front, colour: Sequence[float] | np.ndarray, colour_title: str) -> go.Figure:
    values = np.asarray(colour, dtype=float)
    points = cloud(front.objectives, front.dominated, values, colour_title)
    return theme.figure(*surface(front), *points, **scene_layout())


def cloud(
    places: np.ndarray,
    dominated: np.ndarray,
    colour: np.ndarray,
    colour_title: str,
    *,
    by_rank: bool = False,
    notes: Sequence[str] = (),
) -> list[Trace]:
    """Every point, coloured. `notes` add to the hover text."""
    shown = ~dominated
    hover = hover_texts(colour, colour_title, notes)
    bar = {"title": {"text": colour_title, "side": "right"}, "thickness": 10, "len": 0.6, "outlinewidth": 0}
    scale = {"color": colour[shown].tolist(), "colorscale": theme.SEQUENTIAL, "colorbar": bar}
    if by_rank:
        # Most points crowd near the top of a plain scale, so each quarter of them gets a quarter of this one.
        levels = np.unique(np.quantile(colour, np.linspace(0, 1, 5)))
        steps = list(range(len(levels)))
        bar |= {"tickvals": steps, "ticktext": [f"{level:.2f}" for level in levels]}
        scale |= {
            "color": np.interp(colour[shown], levels, steps).tolist(),
            "cmin": 0,
            "cmax": steps[-1] or 1,
        }
    groups = (
        (shown, "Front", {"size": 5, "line": OUTLINE, **scale}),
        (dominated, "Dominated hit", {"size": 2, "color": theme.MUTED, "symbol": "square"}),
    )
    return [
        markers(places[ids], ids, name, marker, [hover[i] for i in ids]) | {"showlegend": name != "Front"}
        for mask, name, marker in groups
        if (ids := np.flatnonzero(mask).tolist())
    ]


def hover_texts(colour: np.ndarray, colour_title: str, notes: Sequence[str]) -> list[str]:
    return [
        f"Point {index}<br>{colour_title} {value:.3g}{note}"
        for index, (value, note) in enumerate(zip(colour, notes or [""] * len(colour), strict=True))
    ]


def markers(places: np.ndarray, ids: list[int], name: str, marker: Trace, hover: list[str]) -> Trace:
    return {
        "type": "scatter3d",
        "mode": "markers",
        **xyz(places),
        "customdata": ids,
        "meta": PICKABLE,
        "name": name,
        "marker": marker,
        "hovertext": hover,
        "hoverinfo": "text",
    }


def scene_layout(titles: Sequence[str] = (CASE_SLACK, CONTROL_SLACK, theme.NORM)) -> dict[str, Any]:
    """The axes, seen so that the front's bowl opens toward the viewer."""
    axes = {
        name: {
            "title": {"text": title},
            "gridcolor": theme.SCENE_GRID,
            "zerolinecolor": theme.MUTED,
            "showspikes": False,
            "rangemode": "tozero",
            "nticks": 5,
        }
        for name, title in zip(("xaxis", "yaxis", "zaxis"), titles, strict=True)
    }
    camera = {"eye": {"x": 2.0, "y": 0.65, "z": 0.6}, "center": {"x": 0, "y": -0.05, "z": -0.17}}
    return {
        "scene": {**axes, "camera": camera, "aspectmode": "cube"},
        "margin": {"l": 0, "r": 0, "t": 0, "b": 0},
        "legend": {"yref": "paper", "itemsizing": "constant"},
        "height": 470,
    }


def xyz(objectives: np.ndarray) -> dict[str, list[float]]:
    """Rows of (‖w‖₁, Σξ+, Σξ−) as a 3-D trace's coordinates: size upward, and the errors on the floor."""
    z, x, y = objectives.T.tolist()
    return {"x": x, "y": y, "z": z}


def hull_of(corners: np.ndarray) -> ConvexHull:
    """In the unit cube, and joggled so that four or more points of any kind have one."""
    return ConvexHull(corners / np.maximum(corners.max(axis=0), 1e-12), qhull_options="QJ")


def surface(front: Front) -> list[Trace]:
    """The faces of the points' hull that look toward the origin. The true front is convex too."""
    corners = front.objectives[~front.dominated]
    if len(corners) < 4:
        return []
    hull = hull_of(corners)
    faces = hull.simplices[(hull.equations[:, :3] < 1e-3).all(axis=1)]
    # The hull also spans the gap between the rim and the far anchors. A wide sail there would hide the bowl.
    a, b, c = hull.points[faces].transpose(1, 0, 2)
    norms, area = hull.points[faces, 0], np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2
    is_sail = (norms.min(axis=1) < 0.03) & (norms.max(axis=1) > max(0.5, 10 / len(corners))) & (area > 0.02)
    i, j, k = faces[~is_sail].T.tolist()
    look = {"color": theme.FRONT, "opacity": 0.22, "hoverinfo": "skip", "lighting": {"ambient": 0.9}}
    return [{"type": "mesh3d", **xyz(corners), "i": i, "j": j, "k": k, **look}] if i else []
