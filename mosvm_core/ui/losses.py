"""The networks' loss curves, while they train and afterwards."""

from collections.abc import Sequence

import streamlit as st

from mosvm_core.models.losses import LossCurve
from mosvm_core.plots.losses import HEIGHT, loss_figure
from mosvm_core.ui.picker import View, show_view

_LAYOUT = (
    f'<div data-figure="losses" style="height: {HEIGHT}px" role="img" '
    'aria-label="Training and held-out loss by epoch, for each network"></div>'
)


def show_losses(curves: Sequence[LossCurve], key: str) -> None:
    if not curves:
        return
    # Streamlit's own chart is rebuilt whenever its figure changes, so a live one would be mostly blank.
    view = View(_LAYOUT, {"losses": loss_figure(curves).to_json(validate=False)}, family="")
    show_view(view, None, lambda point: None, key)
    st.caption(
        "Where the training loss falls and the held-out loss rises, the network is memorising people, so "
        "the weights of its best held-out epoch are kept. A coin toss has a loss of 0.69."
    )
