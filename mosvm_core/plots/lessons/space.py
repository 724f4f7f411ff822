"""NBI's steps in the space of the three objectives."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from mosvm_core.lessons.construction import Construction, Sandwich
from mosvm_core.plots import theme
from mosvm_core.plots.front import scene_layout, surface, xyz
from mosvm_core.plots.lessons.board import BELOW_TOOLBAR, HEIGHT, board, segments
from mosvm_core.plots.parts import Trace

ANCHORS, PLANE, REFERENCES, RAYS, HITS, DOMINATED, CERTIFICATE = range(7)


def construction_figure(nbi: Construction, step: int) -> go.Figure:
    """Everything up to and including `step`."""
    triangle = {"type": "mesh3d", **xyz(nbi.anchors), "i": [0], "j": [1], "k": [2], "hoverinfo": "skip"}
    beaten = nbi.dominated & (step >= DOMINATED)
    layers = [
        (ANCHORS, _dots(nbi.anchors, "Anchors", theme.MUTED, size=8, symbol="diamond")),
        (PLANE, triangle | {"color": theme.MUTED, "opacity": 0.15}),
        (PLANE, _lines(nbi.anchors[[0, 1, 2, 0]], width=3)),
        (REFERENCES, _dots(nbi.references[~beaten], "Reference points", theme.MUTED, size=3)),
        (RAYS, _lines(segments(nbi.references, nbi.hits), width=3)),
        (HITS, _dots(nbi.hits[~beaten], "Hits", theme.FRONT, size=5)),
        (DOMINATED, _dots(nbi.hits[beaten], "Dominated hits", theme.MUTED, size=6, symbol="square")),
    ]
    figure = _space([trace for first, trace in layers if first <= step], nbi.anchors.max())
    return figure.update_layout(scene_annotations=_anchor_labels(nbi.anchors) if step <= PLANE else [])


def _anchor_labels(anchors: np.ndarray) -> list[dict[str, Any]]:
    """Each anchor is the furthest along one axis, which says what kind of classifier it is."""
    labels = (
        {"text": "Best fit", "xanchor": "left", "xshift": 12},
        {"text": "“Nobody is ill”", "xanchor": "left", "xshift": 12},
        {"text": "“Everyone<br>is ill”", "xanchor": "left", "xshift": -10, "yshift": 34},
    )
    return [
        {"x": x, "y": y, "z": z, "showarrow": False, "font": {"size": 15}, **label}
        for (z, x, y), label in zip(anchors[anchors.argmax(axis=0)].tolist(), labels, strict=True)
    ]


def certificate_figure(bounds: Sandwich, reach: float) -> go.Figure:
    sizes = (320 * np.sqrt(bounds.gaps)).tolist()
    traces = [
        *surface(bounds.front),
        _dots(bounds.front.objectives, "Hits", theme.FRONT, size=4),
        _dots(bounds.corners, "Not yet ruled out", theme.MUTED, size=sizes, opacity=0.45),
    ]
    return _space(traces, reach)


def _space(traces: list[Trace], reach: float) -> go.Figure:
    """The axes are fixed, so that nothing jumps from step to step."""
    extent = {"range": [-0.02 * reach, 1.04 * reach]}
    camera = {"eye": {"x": 1.85, "y": 0.2, "z": 0.5}, "center": {"x": 0, "y": 0, "z": -0.15}}
    scene = {"xaxis": extent, "yaxis": extent, "zaxis": extent, "camera": camera}
    figure = board(*traces, **scene_layout())
    legend = {
        "orientation": "v",
        "x": 1,
        "xanchor": "right",
        "y": BELOW_TOOLBAR,
        "yanchor": "top",
        "itemsizing": "constant",
    }
    return figure.update_layout(scene=scene, height=HEIGHT, showlegend=True, legend=legend, font_size=13)


def _dots(objectives: np.ndarray, name: str, colour: str, **marker: Any) -> Trace:
    marker |= {"color": colour, "line": {"color": colour, "width": 1}}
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
