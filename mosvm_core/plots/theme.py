"""One meaning for each colour (Okabe and Ito's colour-blind-safe set), legible on light and dark."""

from typing import Any

import plotly.graph_objects as go

POSITIVE = "#D55E00"  # the condition of interest, and missed cases
NEGATIVE = "#0072B2"  # controls, and false alarms
CHOICE = "#E69F00"  # the chosen classifier
RIVAL = "#56B4E9"  # any other method
RIVALS = (RIVAL, "#8877DD", "#999933")  # several of them, with dashes or symbols as well
TRAIN = "#8A8F98"
VALIDATION = "#009E73"
TEST = "#CC79A7"  # test rows, and other unseen people
MUTED = "#8A8F98"  # guides, chance, and what is out of play
GRID = "rgba(138, 143, 152, 0.25)"
SCENE_GRID = "#D0D3D8"  # WebGL draws translucent lines too pale; the picker darkens this on a dark page

SEQUENTIAL = "Viridis"
DIVERGING = [[0, NEGATIVE], [0.5, "#F2F2F2"], [1, POSITIVE]]

NORM = "Model size, ‖w‖₁"
MISSED = "Missed cases, Σξ+"
FALSE_ALARMS = "False alarms, Σξ−"


def config(image_format: str = "svg") -> dict[str, Any]:
    """plotly.js options for every chart. Its default would offer to upload the chart."""
    return {
        "showSendToCloud": False,
        "displaylogo": False,
        "modeBarButtonsToRemove": [
            "select2d",
            "lasso2d",
            "autoScale2d",
            "zoomIn2d",
            "zoomOut2d",
            "resetCameraLastSave3d",
        ],
        "toImageButtonOptions": {"format": image_format, "filename": "mosvm", "scale": 2},
    }


def figure(*traces: Any, **layout: Any) -> go.Figure:
    """A transparent figure whose text and grid follow the page. Traces and layout may be plain dicts."""
    base = {
        "template": {},  # the default template is most of a figure's size and build time
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "margin": {"l": 10, "r": 10, "t": 36, "b": 10},
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
        "xaxis": {"gridcolor": GRID, "zerolinecolor": GRID, "automargin": True},
        "yaxis": {"gridcolor": GRID, "zerolinecolor": GRID, "automargin": True},
        "height": 360,
    }
    return go.Figure(list(traces), base).update_layout(**layout)
