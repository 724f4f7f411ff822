"""A learned atlas's maps, and atlases side by side."""

from typing import TYPE_CHECKING

import numpy as np
import plotly.graph_objects as go

from mosvm_core.features.learned_atlas import AtlasMaps
from mosvm_core.plots import theme
from mosvm_core.plots.parts import error_bars, guide, rows_axis

if TYPE_CHECKING:
    from mosvm_core.evaluation.atlases import AtlasComparison

_COLUMNS = 5
_GAP = 0.14  # between views, as a share of the brain's length


def maps_figure(atlas: AtlasMaps) -> go.Figure:
    """Each map's largest weights through the brain, from above and from the right, on its own scale."""
    from nibabel import as_closest_canonical

    image = as_closest_canonical(atlas.image(outside=np.nan))
    volumes, sizes = np.asarray(image.dataobj), image.header.get_zooms()[:3]
    volumes = volumes[
        tuple(slice(axis.min(), axis.max() + 1) for axis in np.nonzero(~np.isnan(volumes[..., 0])))
    ]
    width, length, height = np.multiply(volumes.shape[:3], sizes)
    gap = _GAP * length
    tile = (width + length + 2.2 * gap, max(length, height) + 2.6 * gap)
    traces, titles = [], []
    for index, name in enumerate(atlas.regions.names):
        left, middle = tile[0] * (index % _COLUMNS), -tile[1] * (index // _COLUMNS)
        volume = volumes[..., index] / np.nanmax(volumes[..., index])
        for axis, start, (dx, dy) in ((2, left, sizes[:2]), (0, left + width + 0.6 * gap, sizes[1:])):
            view = np.fmax.reduce(volume, axis=axis).T.clip(0)
            place = {"x0": start, "dx": dx, "y0": middle - dy * (len(view) - 1) / 2, "dy": dy}
            hover = f"{name}: %{{z:.0%}} of its peak<extra></extra>"
            traces.append(
                {
                    "type": "heatmap",
                    "z": view,
                    "coloraxis": "coloraxis",
                    "hovertemplate": hover,
                    "hoverongaps": False,
                }
                | place
            )
        top = middle + max(length, height) / 2 - sizes[1] / 2
        titles.append(
            {
                "text": name,
                "x": left + (width + length) / 2,
                "y": top,
                "yanchor": "bottom",
                "showarrow": False,
            }
        )
    return theme.figure(
        *traces,
        annotations=titles,
        font={"size": 11},
        coloraxis={"colorscale": theme.ON_BRAIN, "cmin": 0, "cmax": 1, "showscale": False},
        xaxis={"visible": False},
        yaxis={"visible": False, "scaleanchor": "x", "constrain": "domain", "constraintoward": "top"},
        margin={"l": 0, "r": 0, "t": 16, "b": 0},
        height=20 + 84 * -(-len(titles) // _COLUMNS),
    )


def comparison_figure(comparison: "AtlasComparison") -> go.Figure:
    trials = comparison.trials
    dots = {
        "type": "scatter",
        "mode": "markers+text",
        "x": [trial.g_mean.value for trial in trials],
        "y": list(range(len(trials))),
        "text": [f"{trial.g_mean.value:.2f}" for trial in trials],
        "textposition": "top center",
        "marker": {"color": theme.VALIDATION, "size": 11},
        "error_x": error_bars([trial.g_mean for trial in trials], theme.VALIDATION),
        "customdata": [[t.metrics.sensitivity, t.metrics.specificity, t.metrics.auc] for t in trials],
        "hovertemplate": "Sensitivity %{customdata[0]:.2f}<br>Specificity %{customdata[1]:.2f}<br>"
        "AUC %{customdata[2]:.2f}<extra></extra>",
    }
    names = [f"{trial.atlas} ({trial.n_regions} regions)" for trial in trials]
    return theme.figure(
        dots,
        xaxis={"title": "Validation g-mean (a coin gives 0.5)", "range": [0, 1.03]},
        yaxis=rows_axis(names, headroom=0.7),
        shapes=[guide(0.5)],
        margin={"t": 10},
        height=90 + 48 * len(trials),
    )
