"""The networks' loss curves, while they train and afterwards."""

from collections.abc import Sequence

import streamlit as st

from mosvm_core.models.losses import LossCurve
from mosvm_core.plots.losses import loss_figure
from mosvm_core.ui.widgets.picker import View, show_view


def show_losses(curves: Sequence[LossCurve], key: str) -> None:
    if not curves:
        return
    show_view(View.of(loss_figure(curves), "Training and held-out loss by epoch, for each network"), key)
    st.caption(
        "Where the training loss falls and the held-out loss rises, the network is memorising people, so "
        "the weights of its best held-out epoch are kept. A coin toss has a loss of 0.69."
    )
