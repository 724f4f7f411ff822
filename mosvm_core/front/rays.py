"""Solves batches of rays, by whichever method suits the data's shape, on two cores."""

from functools import partial

import numpy as np

from mosvm_core.front.dual import DualRays
from mosvm_core.front.frame import Frame, Hits
from mosvm_core.front.highs import Pulse
from mosvm_core.front.primal import MAX_PRIMAL_ROWS, PrimalRays
from mosvm_core.front.threads import side_by_side
from mosvm_core.front.training import Training
from mosvm_core.progress import Progress, silent

_THREAD_ENTRIES = 6_000  # below this a ray takes less time than handing over the interpreter's lock
_TALL_ROWS = 300
_TALL_RATIO = 3


class Rays:
    """Rays are dealt to a fixed number of chains that share nothing, so cores cannot change the result."""

    def __init__(self, training: Training, frame: Frame, pulse: Pulse, published: bool = False) -> None:
        self._frame, self._pulse, self._published = frame, pulse, published
        n_chains = 2 if training.signed.size > _THREAD_ENTRIES else 1
        self._chains = [_Chain(training, frame, published) for _ in range(n_chains)]
        self._backward = False

    @property
    def n_done(self) -> int:
        return sum(chain.n_done for chain in self._chains)

    def shoot(self, references: np.ndarray, guesses: np.ndarray) -> Hits:
        """The rays' hits in any order, without any that cannot be proven.

        A guess is a hit's λ followed by its solution.
        """
        places = self._frame.flatten(references / self._frame.scale)
        sides = np.array_split(np.argsort(places[:, 1], kind="stable"), len(self._chains))
        # Every other batch runs backward, so that a chain starts near where it ended.
        routes = [side[tour(places[side])][:: -1 if self._backward else 1] for side in sides if len(side)]
        self._backward = not self._backward
        work = [
            partial(chain.shoot, references[route], guesses[route])
            for chain, route in zip(self._chains, routes, strict=False)
        ]
        hits = Hits.join(*side_by_side(work, lambda *_: self._pulse(), "", heavy=True))
        return hits if self._published else hits[self._frame.proven(hits)]


class _Chain:
    def __init__(self, training: Training, frame: Frame, published: bool) -> None:
        self._training = training
        self._progress: Progress = silent

        def pulse() -> None:
            self._progress(0, "")

        is_tall = training.n_rows >= max(_TALL_ROWS, _TALL_RATIO * training.n_columns)
        self._dual = DualRays(training, frame, pulse) if is_tall and not published else None
        self._primal = PrimalRays(training, frame, pulse, published)
        self._n_dual = 0

    @property
    def n_done(self) -> int:
        return self._n_dual + self._primal.n_done

    def shoot(self, references: np.ndarray, guesses: np.ndarray, progress: Progress) -> Hits:
        """A ray that Newton's method cannot prove goes to the primal model; past its size, it is left out."""
        self._progress = progress
        if self._dual is None:
            return self._primal.shoot(references)
        hits = [Hits.constant(self._training, np.empty(0))]
        for reference, guess in zip(references, guesses, strict=True):
            if hit := self._dual.shoot(reference, guess):
                hits.append(hit)
                self._n_dual += 1
            elif self._training.n_rows <= MAX_PRIMAL_ROWS:
                hits.append(self._primal.shoot(reference[None]))
        return Hits.join(*hits)


def tour(places: np.ndarray) -> np.ndarray:
    """An order in which each place is near the last: along one strip and back along the next."""
    n_strips = max(round(np.sqrt(len(places))), 1)
    strip = np.argsort(np.argsort(places[:, 0], kind="stable")) * n_strips // len(places)
    return np.lexsort((np.where(strip % 2, -places[:, 1], places[:, 1]), strip))
