"""Why accuracy misleads, what the three objectives are, and why a grid of weights bunches up."""

from functools import lru_cache

import plotly.graph_objects as go
import streamlit as st

from mosvm_core.digest import digest
from mosvm_core.lessons import toy as toys
from mosvm_core.plots.front import front_figure
from mosvm_core.plots.lessons import plane, tallies
from mosvm_core.plots.lessons.board import for_narrow_column
from mosvm_core.ui.lessons.controls import (
    POINT,
    in_url,
    introduce,
    show_outcome,
    show_picture,
    suggest,
    toy_sliders,
)

_COLUMNS = [5, 5, 3.4]


def accuracy() -> None:
    introduce(
        "Accuracy misleads",
        "When few people are ill, saying “nobody is ill” is nearly always right, and useless. The "
        "**g-mean**, √(sensitivity × specificity), is high only if cases are found *and* controls are "
        "cleared.",
    )
    left, middle, right = st.columns(_COLUMNS)
    with right:
        weight = st.select_slider(
            "Controls that one case weighs as much as", [1, 2, 4, 8, 16, 32, 64], **in_url("worth")
        )
        toy = toy_sliders()
        suggest("Make a case weigh 8. Accuracy falls, the g-mean rises. Which is the better test?")
    people, rates = _accuracy_figures(toy, weight)
    with left:
        show_picture(people, "lesson_plane", "People and the boundary between them")
    with middle:
        show_picture(rates, "lesson_rates", "The boundary's rates beside those of calling nobody ill")


@lru_cache(maxsize=32)  # the page opens on this lesson
def _accuracy_figures(toy: toys.Toy, weight: int) -> tuple[go.Figure, go.Figure]:
    boundary = toys.l1_svm(toy, weight)
    rates = tallies.rates_figure(boundary.on_new_people(toy), toys.NOBODY_IS_ILL.on_new_people(toy))
    return plane.boundary_figure(toy, boundary), rates


def objectives() -> None:
    introduce(
        "Three objectives, one Pareto front",
        "We want a wide margin between the dashed lines (a small model), and little **slack** among cases "
        "and among controls. Slack is a length, not a count of people: the thin lines, added up, of all who "
        "fall short of their dashed line. "
        "On the **Pareto front**, none of the three can improve unless another gets worse.",
    )
    left, middle, right = st.columns([4.4, 5.6, 3.4])
    with right:
        toy = toy_sliders()
        front, g_means = toys.toy_front(toy), toys.training_g_means(toy)
        best = int(g_means.argmax())
        typed = st.number_input(
            "Point", 0, toys.FRONT_POINTS - 1, None, placeholder=str(best), **in_url(POINT)
        )
        point = best if typed is None else min(typed, len(front) - 1)
        boundary = toys.Boundary(front.coef[point], float(front.intercept[point]))
        show_outcome(boundary.on_new_people(toy))
        suggest("Click a high point of the front, then a low one, then one at each end.")
    with left:
        show_picture(
            plane.slack_figure(toy, boundary), "lesson_plane", "The point's boundary, margin and slacks"
        )
        st.markdown(
            "Model size **{:.2f}**. Slack of cases **{:.1f}**, of controls **{:.1f}**.".format(
                *front.objectives[point]
            )
        )
    with middle:
        figure = for_narrow_column(front_figure(front, g_means, "Train g-mean"))
        show_picture(figure, "lesson_front", "The front", point, digest(toy))


def weights() -> None:
    introduce(
        "Even weights against even rays",
        "The usual search tries a grid of costs for the two classes' slack. Each pair rolls to a "
        "**corner** of the front, seen here from above. A ray says *where* to land, so rays spread out.",
    )
    *pictures, right = st.columns(_COLUMNS)
    with right:
        side = st.slider("Values of each cost", 4, 14, 10, **in_url("side"))
        logarithmic = st.toggle("Logarithmic steps", True, **in_url("log"))
        toy = toy_sliders()
        suggest("Try more values, then switch off logarithmic steps. Does the grid ever catch up?")
    spreads = toys.grid_and_rays(toy, side, logarithmic)
    for column, name, spread in zip(pictures, ("pairs of costs", "rays"), spreads, strict=True):
        with column:
            st.markdown(
                f"**{side**2} {name}: {len(spread.counts)} classifiers**  \n"
                f"{spread.n_one_class} of the {side**2} call everyone the same."
            )
            figure = tallies.spread_figure(spread, toys.toy_front(toy, side**2).scale)
            show_picture(figure, f"lesson_{name}", f"Where the {name} land on the front")
