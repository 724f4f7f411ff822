"""NBI, one step at a time."""

import streamlit as st

from mosvm_core.lessons.construction import RAY_COUNTS, construction, sandwich
from mosvm_core.plots.lessons import space
from mosvm_core.ui.lessons.controls import in_url, introduce, show_picture, suggest

STEPS = {
    "Anchors": "Start from the extremes, the **anchors**. Two call everyone the same. The third fits these "
    "people as well as it can, whatever its size.",
    "Plane": "Stretch a **plane** through the three anchors. The front bulges out behind it, toward the "
    "perfect corner where all three objectives are 0.",
    "Reference points": "Lay **reference points** evenly on the plane. These are chosen before anything "
    "is solved.",
    "Rays": "From each, send a **ray** at right angles to the plane, as far as any classifier can reach. "
    "Each ray is one linear programme.",
    "Hits": "Where a ray stops is a **hit**: a real classifier. Even starts give an even spread.",
    "Dominated hits": "A ray that passes outside the front's edge gives a **dominated** hit: another "
    "classifier beats it. Here that is **{dominated} of {hits}**. By default mosvm moves them onto "
    "the front.",
    "Certificate": "Each ray also proves a plane that no classifier can pass. Grey spots mark where a "
    "better one could still hide, and mosvm aims there. The largest is the **gap: {gap:.2%}** after "
    "{points} rays.",
}
_TRIES = {
    space.DOMINATED: "Set the overlap to 70%, and fewer hits are dominated.",
    space.CERTIFICATE: "Add rays, and watch the grey spots shrink.",
}


def show() -> None:
    introduce(
        "NBI step by step",
        "**Normal boundary intersection** (NBI) maps a Pareto front as a boat maps the sea bed: with evenly "
        "spaced soundings.",
    )
    steps, picture, right = st.columns([2.6, 7.4, 3.4])
    name = steps.radio("Step", list(STEPS), **in_url("step"))
    step = list(STEPS).index(name)
    with right:
        words = st.container()
        n_rays = st.select_slider("Rays", RAY_COUNTS, 45, **in_url("rays"))
        overlap = st.slider("Overlap", 0, 80, 10, 10, format="%d%%", **in_url("mix"))
        suggest(_TRIES.get(step, "Go through the steps, and drag the picture to see it from the side."))
    nbi = construction(overlap, n_rays)
    if step == space.CERTIFICATE:
        bounds = sandwich(overlap, n_rays)
        words.markdown(STEPS[name].format(gap=bounds.front.gap, points=len(bounds.front)))
        figure = space.certificate_figure(bounds, nbi.anchors.max())
    else:
        words.markdown(STEPS[name].format(dominated=nbi.dominated.sum(), hits=len(nbi.hits)))
        figure = space.construction_figure(nbi, step)
    with picture:
        show_picture(figure, "lesson_nbi", "NBI in the space of the three objectives")
