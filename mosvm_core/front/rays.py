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

    def __init__(self, training: Training, frame: Frame, exact: bool = False) -> None:
        n_chains = 2 if training.signed.size > _THREAD_ENTRIES else 1
        self._frame, self._chains = frame, [_Chain(training, frame, exact) for _ in range(n_chains)]
        self._backward = False

    def shoot(self, references: np.ndarray, guesses: np.ndarray, progress: Progress) -> Hits:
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
        return Hits.join(*side_by_side(work, progress, "Following rays", heavy=True))


class _Chain:
    def __init__(self, training: Training, frame: Frame, exact: bool) -> None:
        self._training, self._frame, self._exact = training, frame, exact
        self._progress: Progress = silent
        self._done = 0.0
        self._solver: Solver = (
            Reference(training, self._pulse, frame, exact)
            if exact
            else next(solvers(training, self._pulse, frame))
        )

    def shoot(self, references: np.ndarray, guesses: np.ndarray, progress: Progress) -> Hits:
        self._progress, parts, answers = progress, [], []
        for ray, (reference, guess) in enumerate(zip(references, guesses, strict=True)):
            self._done = ray / len(references)
            answers.append(self._solver.shoot(reference, guess))
            if len(answers) * self._training.n_rows > _PROOF_ENTRIES or ray + 1 == len(references):
                parts.append(self._proven(references[ray + 1 - len(answers) : ray + 1], answers))
                answers = []
        return Hits.join(*parts)

    def _pulse(self) -> None:
        self._progress(self._done, "")

    def _proven(self, references: np.ndarray, answers: list[tuple[np.ndarray, np.ndarray]]) -> Hits:
        hits = Hits.of(self._training, references, *map(np.array, zip(*answers, strict=True)))
        if self._exact or (proven := self._frame.proven(hits)).all():
            return hits
        return Hits.join(
            hits[proven], *(self._repair(hits[[ray]]) for ray in np.flatnonzero(~proven).tolist())
        )

    def _repair(self, hit: Hits) -> Hits:
        """The same ray solved afresh and proven, or else no hit."""
        guess = np.append(hit.plane[0, :3] + TIE_BREAK / self._frame.scale, hit.solution)
        for solver in islice(solvers(self._training, self._pulse, self._frame), 1, None):
            solution, duals = solver.shoot(hit.reference[0], guess, afresh=True)
            hit = Hits.of(self._training, hit.reference, solution[None], duals[None])
            if self._frame.proven(hit)[0]:
                return hit
        return hit[:0]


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
