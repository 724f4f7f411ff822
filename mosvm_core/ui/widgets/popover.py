"""Settings that are folded away."""

from collections.abc import Callable
from typing import Literal

import streamlit as st


def popover(
    label: str,
    icon: str,
    draw: Callable[[], None],
    run: object = None,
    width: Literal["content", "stretch"] = "content",
) -> None:
    """Drawn only while open, since hidden widgets slow every rerun. It closes when `run` is replaced."""
    key = f"popover {label} {id(run)}" if run else f"popover {label}"
    with (box := st.popover(label, icon=f":material/{icon}:", width=width, key=key, on_change="rerun")):
        if box.open:
            draw()
