"""The coordinates in which rays are aimed, and the classifiers that they hit."""

from dataclasses import dataclass

import numpy as np

from mosvm_core.front.training import Training

TOLERANCE = 1e-7  # on normalised objectives
# Rays maximise t − TIE_BREAK·Σ f/scale. Every objective then has a weight above 0, so a ray that passes the
# front's rim returns a Pareto-optimal point below its hit.
TIE_BREAK = 1e-7
_PLANE_AXES = np.array([[2, -1, -1], [0, 3**0.5, -(3**0.5)]]).T / 6**0.5


@dataclass(frozen=True, eq=False)
class Hits:
    """One row a ray."""

    reference: np.ndarray
    solution: np.ndarray
    objectives: np.ndarray
    plane: np.ndarray  # no classifier passes it, and it touches the hit

    @classmethod
    def of(
        cls, training: Training, references: np.ndarray, solutions: np.ndarray, duals: np.ndarray
    ) -> "Hits":
        """Work out objectives and planes from the data, taking no figure on the solver's word."""
        planes = training.planes(duals)
        constant = ~solutions[:, :-1].any(axis=1)
        if constant.any():  # their duals can be all zero
            planes[constant] = training.edge_plane
        return cls(references, solutions, training.objectives(solutions), planes)

    @classmethod
    def constant(cls, training: Training, intercepts: np.ndarray) -> "Hits":
        """The front's edge with w = 0, which lies in the reference plane and needs no solver."""
        solutions = np.column_stack([np.zeros((len(intercepts), training.n_columns)), intercepts])
        slacks = (1 + np.outer(intercepts, [-1, 1])) * training.counts
        objectives = np.column_stack([np.zeros(len(intercepts)), slacks])
        return cls(objectives, solutions, objectives, np.tile(training.edge_plane, (len(intercepts), 1)))

    @classmethod
    def join(cls, *parts: "Hits") -> "Hits":
        return cls(*map(np.vstack, zip(*(vars(part).values() for part in parts), strict=True)))

    def __len__(self) -> int:
        return len(self.reference)

    def __getitem__(self, rows: np.ndarray | slice | list[int]) -> "Hits":
        return Hits(*(values[rows] for values in vars(self).values()))


@dataclass(frozen=True, eq=False)
class Frame:
    """Objectives divided by `scale` are called *normalised*. Rays start where those sum to 1."""

    scale: np.ndarray
    direction: np.ndarray
    max_norm: float

    def references(self, targets: np.ndarray) -> np.ndarray:
        """Where the rays through these normalised points start, in the objectives' own units."""
        travel = (1 - targets.sum(axis=1, keepdims=True)) / (self.direction / self.scale).sum()
        return targets * self.scale + travel * self.direction

    def slide(self, references: np.ndarray, others: np.ndarray) -> np.ndarray:
        """The same rays, started on the plane of `others`: the published NBI's plane is tilted."""
        normal = np.linalg.lstsq(others / self.scale, np.ones(len(others)))[0] / self.scale
        return references + np.outer(1 - references @ normal, self.direction) / (self.direction @ normal)

    def flatten(self, targets: np.ndarray) -> np.ndarray:
        """The same starting points, as two coordinates on their plane."""
        return self.references(targets) / self.scale @ _PLANE_AXES

    def weights(self, planes: np.ndarray) -> np.ndarray:
        """Planes on the normalised objectives, with weights that sum to 1. A void plane stays zero."""
        scaled = planes * np.append(self.scale, 1)
        return scaled / np.maximum(scaled[:, :3].sum(axis=1, keepdims=True), 1e-300)

    def pareto_optimal(self, hits: Hits) -> np.ndarray:
        """Which hits touch a plane whose weights are all above 0."""
        weights = hits.plane[:, :3]
        above = np.vecdot(weights, hits.objectives) - hits.plane[:, 3]
        return weights.all(axis=1) & (above <= TOLERANCE * (weights @ self.scale))

    def proven(self, hits: Hits) -> np.ndarray:
        """Which hits are Pareto-optimal, and as far along their ray as any classifier can be."""
        weights, level, step = hits.plane[:, :3], hits.plane[:, 3], -self.direction
        travel = ((hits.reference - hits.objectives) / step).min(axis=1, keepdims=True)
        # A little further on, the ray must be below 0 or, with its norm cut to the cap, below the plane.
        beyond = hits.reference - (travel + 3 * TOLERANCE * self.max_norm / self.scale[0]) * step
        beyond[:, 0] = np.minimum(beyond[:, 0], self.max_norm)
        furthest = (beyond.min(axis=1) < 0) | (np.vecdot(weights, beyond) < level)
        return self.pareto_optimal(hits) & furthest & (hits.objectives[:, 0] <= self.max_norm * (1 + 1e-9))
