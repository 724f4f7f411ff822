"""NBI's steps in the space of the three objectives."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from mosvm_core.lessons.construction import Construction, Sandwich
from mosvm_core.plots import theme
from mosvm_core.plots.front import scene_layout, surface, xyz
from mosvm_core.plots.lessons.board import HEIGHT, Trace, board, segments

ANCHORS, PLANE, REFERENCES, RAYS, HITS, DOMINATED, CERTIFICATE = range(7)


def construction_figure(nbi: Construction, step: int) -> go.Figure:
    """Everything up to and including `step`."""
    triangle = {"type": "mesh3d", **xyz(nbi.anchors), "i": [0], "j": [1], "k": [2], "hoverinfo": "skip"}
    beaten = nbi.dominated & (step >= DOMINATED)
    layers = [
        (ANCHORS, _dots(nbi.anchors, "Anchors", size=8, color=theme.CHOICE, symbol="diamond")),
        (PLANE, triangle | {"color": theme.MUTED, "opacity": 0.2}),
        (PLANE, _lines(nbi.anchors[[0, 1, 2, 0]], width=3)),
        (REFERENCES, _dots(nbi.references, "Reference points", size=3, color=theme.MUTED)),
        (RAYS, _lines(segments(nbi.references, nbi.hits), width=3)),
        (HITS, _dots(nbi.hits[~beaten], "Hits", size=5, color=theme.VALIDATION)),
        (DOMINATED, _dots(nbi.hits[beaten], "Dominated hits", size=3, color=theme.TEST, symbol="x")),
    ]
    return _space([trace for first, trace in layers if first <= step], nbi.anchors.max())


def certificate_figure(bounds: Sandwich, reach: float) -> go.Figure:
    sizes = (3 + 130 * np.sqrt(bounds.gaps)).tolist()
    traces = [
        *surface(bounds.front),
        _dots(bounds.front.objectives, "Hits", size=4, color=theme.VALIDATION),
        _dots(bounds.corners, "Not yet ruled out", size=sizes, color=theme.TEST, symbol="circle-open"),
    ]
    return _space(traces, reach)


def _space(traces: list[Trace], reach: float) -> go.Figure:
    """The axes are fixed, so that nothing jumps from step to step."""
    extent = {"range": [-0.02 * reach, 1.04 * reach]}
    camera = {"eye": {"x": 1.95, "y": 0.3, "z": 0.55}, "center": {"x": 0, "y": 0, "z": -0.15}}
    scene = {"xaxis": extent, "yaxis": extent, "zaxis": extent, "camera": camera}
    figure = board(*traces, **scene_layout())
    legend = {"orientation": "v", "y": 1, "yanchor": "top", "itemsizing": "constant"}
    return figure.update_layout(scene=scene, height=HEIGHT, showlegend=True, legend=legend, font_size=13)


def _dots(objectives: np.ndarray, name: str, **marker: Any) -> Trace:
    return {
        "type": "scatter3d",
        "mode": "markers",
        **xyz(objectives),
        "name": name,
        "marker": marker,
        "hoverinfo": "name",
    }


def _lines(objectives: np.ndarray, width: float) -> Trace:
    look = {"line": {"color": theme.MUTED, "width": width}, "showlegend": False, "hoverinfo": "skip"}
    return {"type": "scatter3d", "mode": "lines", **xyz(objectives), **look}
