"""The strongest connections, inside a glass brain that can be rotated."""

from functools import cache
from importlib.metadata import distribution
from typing import Any

import numpy as np
import plotly.graph_objects as go
from scipy.spatial import ConvexHull

from mosvm_core import text
from mosvm_core.evaluation.explanation import Explanation, Measure, largest
from mosvm_core.plots import theme
from mosvm_core.plots.explanation import MEASURES, SHOWN, sign_colours

_VERTICES = 2562  # fsaverage's vertices are ordered so that the first 2,562 cover the cortex evenly


def has_brain(explanation: Explanation) -> bool:
    """Whether the regions have known places."""
    regions = explanation.regions
    return bool(len(explanation.pairs) and regions and regions.centres is not None)


def brain_figure(explanation: Explanation, measure: Measure, count: int = SHOWN) -> go.Figure:
    assert explanation.regions and explanation.regions.centres is not None
    centres, names = (
        explanation.regions.centres,
        np.array([text.plotly(n) for n in explanation.regions.names]),
    )
    values = explanation.values(measure)[: len(explanation.pairs)]
    rows = largest(values, count)
    sizes = np.abs(values[rows]) / np.abs(values[rows]).max(initial=1e-300)
    lines = [
        {
            **_placed(centres[explanation.pairs[row]], "lines"),
            "line": {"color": colour, "width": 1 + 8 * size**2},
            "hoverinfo": "skip",
        }
        for row, size, colour in zip(rows, sizes.tolist(), sign_colours(values[rows]), strict=True)
    ]
    middles = {
        **_placed(centres[explanation.pairs[rows]].mean(axis=1), "markers"),
        "marker": {"size": 3, "color": sign_colours(values[rows])},
        "hovertext": [
            f"{text.plotly(explanation.names[r])}<br>{MEASURES[measure]} {values[r]:.3g}" for r in rows
        ],
    }
    strength = np.bincount(explanation.pairs[rows].ravel(), np.repeat(sizes, 2), len(names))
    nodes = largest(strength, None)
    regions = {
        **_placed(centres[nodes], "markers"),
        "marker": {"size": (6 + 4 * np.sqrt(strength[nodes])).tolist(), "color": theme.MUTED, "opacity": 1},
        "hovertext": names[nodes].tolist(),
    }
    sides = {
        **_placed(np.array([[-80, -20, 10], [80, -20, 10], [0, 82, 10]]), "text"),
        "text": ["Left", "Right", "Front"],
        "textfont": {"color": theme.MUTED},
        "textposition": "middle center",
        "hoverinfo": "skip",
    }
    scene = {
        **{axis: {"visible": False, "showspikes": False} for axis in ("xaxis", "yaxis", "zaxis")},
        "aspectmode": "data",
        "camera": {"eye": {"x": 0, "y": -0.4, "z": 1.65}, "up": {"x": 0, "y": 0, "z": 1}},
    }
    margin = dict.fromkeys("lrtb", 0)
    traces = (*_cortex(), *lines, middles, regions, sides)
    return theme.figure(*traces, scene=scene, margin=margin, showlegend=False, height=440)


def _placed(places: np.ndarray, mode: str) -> dict[str, Any]:
    x, y, z = places.round(1).T.tolist()
    return {"type": "scatter3d", "mode": mode, "x": x, "y": y, "z": z, "hoverinfo": "text"}


def surface(name: str) -> np.ndarray:
    """Vertices of FreeSurfer's average cortex, from nilearn's copy. Importing nilearn takes seconds."""
    import nibabel

    nilearn = distribution("nilearn").locate_file(f"nilearn/datasets/data/fsaverage5/{name}.gii.gz")
    return nibabel.GiftiImage.from_filename(str(nilearn)).agg_data("pointset")[:_VERTICES]


@cache
def _cortex() -> tuple[dict[str, Any], ...]:
    meshes = []
    for side in ("left", "right"):
        x, y, z = surface(f"pial_{side}").T
        sphere = surface(f"sphere_{side}")
        faces = ConvexHull(sphere).simplices
        inward = np.linalg.det(sphere[faces]) < 0
        faces[inward] = faces[inward, ::-1]
        i, j, k = faces.astype(np.uint16).T
        look = {"color": theme.MUTED, "opacity": 0.09, "hoverinfo": "skip", "lighting": {"ambient": 0.9}}
        meshes.append({"type": "mesh3d", "x": x, "y": y, "z": z, "i": i, "j": j, "k": k, **look})
    return tuple(meshes)
