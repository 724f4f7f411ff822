"""Solves batches of rays on two cores, and proves their hits."""

from functools import partial
from itertools import islice

import numpy as np

from mosvm_core.front.frame import TIE_BREAK, Frame, Hits
from mosvm_core.front.highs import Reference
from mosvm_core.front.solvers import Solver, solvers
from mosvm_core.front.threads import side_by_side
from mosvm_core.front.training import Pulse, SolverError, Training
from mosvm_core.progress import Progress, silent

_THREAD_ENTRIES = (
    50_000  # below this a ray takes too little time to repay handing over the interpreter's lock
)
_PROOF_ENTRIES = 1_000_000  # rays times rows that are proven at once


class Rays:
    """Rays are dealt to a fixed number of chains that share nothing, so cores cannot change the result."""

    def __init__(self, training: Training, frame: Frame, pulse: Pulse, exact: bool = False) -> None:
        self._frame, self._pulse = frame, pulse
        n_chains = 2 if training.signed.size > _THREAD_ENTRIES else 1
        self._chains = [_Chain(training, frame, exact) for _ in range(n_chains)]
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
        return Hits.join(*side_by_side(work, lambda *_: self._pulse(), "", heavy=True))


class _Chain:
    def __init__(self, training: Training, frame: Frame, exact: bool) -> None:
        self._training, self._frame, self._exact = training, frame, exact
        self._progress: Progress = silent
        self._solver: Solver = (
            Reference(training, self._pulse, frame, exact)
            if exact
            else next(solvers(training, self._pulse, frame))
        )
        self.n_done = 0

    def shoot(self, references: np.ndarray, guesses: np.ndarray, progress: Progress) -> Hits:
        self._progress = progress
        size = max(_PROOF_ENTRIES // self._training.n_rows, 1)
        parts = [slice(first, first + size) for first in range(0, len(references), size)]
        return Hits.join(*(self._shoot_part(references[part], guesses[part]) for part in parts))

    def _pulse(self) -> None:
        self._progress(0, "")

    def _shoot_part(self, references: np.ndarray, guesses: np.ndarray) -> Hits:
        answers = []
        for reference, guess in zip(references, guesses, strict=True):
            answers.append(self._solver.shoot(reference, guess))
            self.n_done += 1
        hits = Hits.of(self._training, references, *map(np.array, zip(*answers, strict=True)))
        if self._exact or (proven := self._frame.proven(hits)).all():
            return hits
        return Hits.join(
            hits[proven], *(self._repair(hits[ray : ray + 1]) for ray in np.flatnonzero(~proven))
        )

    def _repair(self, hit: Hits) -> Hits:
        """The same ray solved afresh and proven, or else no hit."""
        guess = np.append(hit.plane[0, :3] + TIE_BREAK / self._frame.scale, hit.solution)
        for solver in islice(solvers(self._training, self._pulse, self._frame), 1, None):
            solution, duals = solver.shoot(hit.reference[0], guess, afresh=True)
            hit = Hits.of(self._training, hit.reference, solution[None], duals[None])
            if self._frame.proven(hit)[0]:
                return hit
        return Hits.constant(self._training, np.empty(0))


def hits_in_order(training: Training, frame: Frame, references: np.ndarray, pulse: Pulse) -> Hits:
    """Every ray's proven hit, for rays that come with no guess."""
    chain = _Chain(training, frame, exact=False)
    guess = np.append(1 / frame.scale, np.zeros(training.n_columns + 1))
    hits = []
    for reference in references:
        if not (hit := chain.shoot(reference[None], guess[None], lambda *_: pulse())):
            raise SolverError
        hits.append(hit)
        guess = np.append(hit.plane[0, :3], hit.solution)
    return Hits.join(*hits)


def tour(places: np.ndarray) -> np.ndarray:
    """An order in which each place is near the last: along one strip and back along the next."""
    n_strips = max(round(np.sqrt(len(places))), 1)
    strip = np.argsort(np.argsort(places[:, 0], kind="stable")) * n_strips // len(places)
    return np.lexsort((np.where(strip % 2, -places[:, 1], places[:, 1]), strip))
