"""The colours and legends of every figure, measured."""

import re
from itertools import combinations

import pytest
from coloraide import Color

from mosvm_core.plots import theme
from tests.plots.gallery import gallery

PAGES = ("#FFFFFF", "#171614")  # Streamlit's light and dark; the report is white
LEAST_CONTRAST = 3  # WCAG's figure for graphics
LEAST_DISTANCE = 13  # CIEDE2000, in which about 2 is just noticeable
MEANINGS = {
    theme.POSITIVE,
    theme.NEGATIVE,
    theme.CHOICE,
    *theme.RIVALS,
    theme.FRONT,
    theme.VALIDATION,
    theme.TEST,
    theme.MUTED,
}


@pytest.fixture(scope="module")
def figures(cancer):
    return gallery(cancer[0])


@pytest.fixture(scope="module")
def colours(figures):
    """Of each figure's marks and guides, without their opacity. Colour scales are left out."""

    def used(figure):
        marks = re.sub(r'"colorscale":\[.*?\]\]', "", figure.to_json())
        found = set(re.findall(r'"(#\w{6}|rgba?\(.*?\))"', marks)) - {"rgba(0,0,0,0)", theme.SCENE_GRID}
        return {Color(colour).to_string(hex=True, upper=True, alpha=False) for colour in found}

    return {name: used(figure) for name, figure in figures.items()}


def distance(one, other, deficiency=None):
    seen = [Color(each).filter(deficiency).clip() if deficiency else Color(each) for each in (one, other)]
    return seen[0].delta_e(seen[1], method="2000")


def test_figures_use_the_named_colours_and_no_others(colours):
    assert set().union(*colours.values()) == MEANINGS


def test_no_two_meanings_look_alike():
    assert len(MEANINGS) == 10
    assert not [pair for pair in combinations(MEANINGS, 2) if distance(*pair) < LEAST_DISTANCE]


@pytest.mark.parametrize("page", PAGES)
def test_every_colour_stands_out_from_the_page(page):
    assert not [colour for colour in MEANINGS if Color(colour).contrast(page) < LEAST_CONTRAST]


@pytest.mark.parametrize("deficiency", ["protan", "deutan", "tritan"])
def test_colours_in_one_figure_stay_apart_for_colour_blind_readers(colours, deficiency):
    together = {pair: name for name, used in colours.items() for pair in combinations(sorted(used), 2)}
    assert not {pair: name for pair, name in together.items() if distance(*pair, deficiency) < LEAST_DISTANCE}


def test_the_classes_colours_are_never_lent_to_methods(colours):
    for name in ("ranking", "differences", "roc", "rivals on front", "rivals", "covariates", "learning"):
        assert not colours[name] & {theme.POSITIVE, theme.NEGATIVE}


def test_no_legend_reaches_under_the_toolbar(figures):
    for name, figure in figures.items():
        legend, top, height = figure.layout.legend, figure.layout.margin.t, figure.layout.height
        if legend.yanchor == "bottom":
            assert legend.y < 0.1, name
        else:
            assert (legend.yref, legend.yanchor) == ("paper", "top"), name
            assert round(top + (1 - legend.y) * (height - top)) >= theme.TOOLBAR, name
