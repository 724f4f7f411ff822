"""NBI's working, laid out so that each step can be drawn."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from mosvm_core.front import Front, compute_front
from mosvm_core.front.certificate import certify
from mosvm_core.front.frame import Frame
from mosvm_core.front.published import even_rays
from mosvm_core.front.rays import hits_in_order
from mosvm_core.front.training import Training
from mosvm_core.lessons.toy import Toy

RAY_COUNTS = (15, 28, 45, 91, 190)  # each fills a triangle


@dataclass(frozen=True, eq=False)
class Construction:
    """The published NBI. Every array holds rows of (‖w‖₁, Σξ+, Σξ−)."""

    anchors: np.ndarray
    references: np.ndarray
    hits: np.ndarray
    dominated: np.ndarray


@dataclass(frozen=True, eq=False)
class Sandwich:
    """The default NBI's points, and the corners of the planes that bound the front from outside."""

    front: Front
    corners: np.ndarray
    gaps: np.ndarray


@lru_cache(maxsize=16)
def _equal_axes(overlap_percent: int) -> tuple[np.ndarray, np.ndarray]:
    """Equal classes, in a unit that gives all three objectives one range, so that right angles look right."""
    X, y = Toy(50, overlap_percent, n_people=40).people()
    scale = compute_front(X, y, n_points=3, published=True).scale
    return X * scale[0] / scale[1], y


@lru_cache(maxsize=64)
def construction(overlap_percent: int, n_rays: int) -> Construction:
    X, y = _equal_axes(overlap_percent)
    anchors = compute_front(X, y, n_points=3, published=True).reference
    frame, references = even_rays(anchors, n_rays)
    # A front keeps each classifier once, and the picture needs every ray, so the rays are solved here.
    capped = replace(frame, max_norm=2 * frame.scale[0])
    best = hits_in_order(Training.of(X, y), capped, references, lambda: None).objectives
    hits = references + ((best - references) / frame.direction).min(axis=1, keepdims=True) * frame.direction
    return Construction(anchors, references, hits, ((hits - best) / frame.scale).max(axis=1) > 1e-6)


@lru_cache(maxsize=64)
def sandwich(overlap_percent: int, n_rays: int) -> Sandwich:
    front = compute_front(*_equal_axes(overlap_percent), n_points=n_rays)
    found = certify(Frame(front.scale, front.direction, front.max_norm), front.objectives, front.planes)
    open_corners = found.gaps > 1e-6
    return Sandwich(front, found.corners[open_corners] * front.scale, found.gaps[open_corners])
