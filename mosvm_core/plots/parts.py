"""Pieces that several figures share, as plain dicts."""

from collections.abc import Sequence
from typing import Any

from mosvm_core import text
from mosvm_core.plots import theme
from mosvm_core.statistics.estimates import Estimate

Trace = dict[str, Any]
DASHES = ("solid", "dash", "dashdot", "dot", "longdash")


def error_bars(estimates: Sequence[Estimate], colour: str) -> dict[str, Any]:
    return {
        "array": [estimate.high - estimate.value for estimate in estimates],
        "arrayminus": [estimate.value - estimate.low for estimate in estimates],
        "color": colour,
        "width": 0,
    }


def guide(at: float, colour: str = theme.MUTED, *, level: bool = False) -> dict[str, Any]:
    """A dotted line, upright unless `level`, for a layout's `shapes`."""
    line = {"color": colour, "width": 1.5, "dash": "dot"}
    if level:
        return {"type": "line", "y0": at, "y1": at, "x0": 0, "x1": 1, "xref": "paper", "line": line}
    return {"type": "line", "x0": at, "x1": at, "y0": 0, "y1": 1, "yref": "paper", "line": line}


def rows_axis(labels: Sequence[str], headroom: float = 0.5) -> dict[str, Any]:
    """A y axis with rows 0, 1, … from the top down. Unlike categories, equal labels keep their own rows."""
    return {
        "tickvals": list(range(len(labels))),
        "ticktext": [text.plotly(label) for label in labels],
        "range": [len(labels) - 0.5, -headroom],
        "showgrid": False,
        "zeroline": False,
    }


def rival_line(index: int) -> dict[str, Any]:
    """Colour and dash for one of a few rivals side by side."""
    return {"color": theme.RIVALS[index % len(theme.RIVALS)], "dash": DASHES[index % len(DASHES)]}
