"""One meaning for each colour, and the layout that every figure starts from.

One set serves the light page, the dark page and the report, so each colour has a middling lightness.
tests/plots/test_theme.py measures their contrast, and how far apart colour-blind readers see them.
"""

from typing import Any

import plotly.graph_objects as go


def tint(colour: str, opacity: float) -> str:
    return f"rgba({', '.join(map(str, bytes.fromhex(colour[1:])))}, {opacity})"


POSITIVE = "#C43811"  # red: cases, and what points toward the condition
NEGATIVE = "#206FC5"  # blue: controls (so false alarms), and what points away from it
CHOICE = "#CC8500"  # amber: the chosen classifier, or the method on trial
RIVAL = "#814AD5"  # violet: any other method
RIVALS = (RIVAL, "#2D9DD4", "#76691C")  # several of them, with dashes or symbols as well
FRONT = "#00768C"  # teal: a front's points and surface, where no scale colours them
VALIDATION = "#0A8048"  # green: rows that guided a choice
TEST = "#D860C7"  # pink: test rows, and other unseen people
MUTED = "#8A8F98"  # grey: guides, chance, and what is out of play
TRAIN = MUTED  # figures on the training rows are no evidence

GRID = tint(MUTED, 0.25)
FAINT = tint(MUTED, 0.4)  # marks that are only context
SCENE_GRID = "#D0D3D8"  # WebGL draws translucent lines too pale; the picker darkens this on a dark page

SEQUENTIAL = "Viridis"  # an amount
DIVERGING = [[0, NEGATIVE], [0.5, tint(MUTED, 0.08)], [1, POSITIVE]]  # 0 fades into either page
ON_BRAIN = [[0, GRID], [0.12, GRID], [0.4, "#5EC962"], [1, "#31688E"]]  # an amount, in Viridis's colours

TOOLBAR = 28  # pixels along the top, over which Plotly shows its buttons
# Along the bottom edge, so that the toolbar cannot cover it however it wraps. Plotly makes room for it.
_LEGEND = {"orientation": "h", "x": 0, "yref": "container", "y": 0, "yanchor": "bottom"}

# How the choice stands to a rival: the name, the colour of whichever is ahead, and the symbol.
AHEAD = "Ahead", CHOICE, "triangle-right"
LEVEL = "Cannot be told apart", MUTED, "circle-open"
BEHIND = "Behind", RIVAL, "triangle-left"

NORM = "Model size, ‖w‖₁"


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
        "margin": {"l": 10, "r": 10, "t": TOOLBAR, "b": 10},
        "legend": _LEGEND,
        "xaxis": {"gridcolor": GRID, "zerolinecolor": GRID, "automargin": True},
        "yaxis": {"gridcolor": GRID, "zerolinecolor": GRID, "automargin": True},
        "height": 360,
    }
    return go.Figure(list(traces), base).update_layout(**layout)
