"""The front in 3-D, and its flat views."""

from mosvm_core.plots.front.scene import BLEND, PICKABLE, front_figure, scene_layout, surface, xyz
from mosvm_core.plots.front.views import study_figure

__all__ = ["BLEND", "PICKABLE", "front_figure", "scene_layout", "study_figure", "surface", "xyz"]
