"""The steps that take a study from data to a committed choice. Each returns a new record."""

import os
import time
from collections.abc import Callable, Collection
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path, PureWindowsPath
from typing import Any

from mosvm_core.datasets import Dataset, DataSpec, load_dataset
from mosvm_core.datasets.files.folders import user_path
from mosvm_core.datasets.paths import paths_of
from mosvm_core.errors import DataMissing, InputError
from mosvm_core.front import Front, refine_front
from mosvm_core.progress import Progress, portion, silent
from mosvm_core.selection.choice import Choice
from mosvm_core.selection.metrics import Metrics, measure
from mosvm_core.selection.points import best_point, blend_objectives, score_choice, score_points
from mosvm_core.selection.problem import Problem
from mosvm_core.selection.recommend import front_of, recommend
from mosvm_core.selection.settings import Settings
from mosvm_core.selection.splits import split_dataset
from mosvm_core.study.record import DataSummary, Look, Study


def start_study(
    data: DataSpec | str, settings: Settings | None = None, progress: Progress = silent
) -> tuple[Study, Problem]:
    """Read and split the data. The Problem holds the rows, which the Study does not."""
    spec = DataSpec(data) if isinstance(data, str) else data
    return study_of(spec, load_dataset(spec, progress), settings or Settings())


def study_of(spec: DataSpec, dataset: Dataset, settings: Settings) -> tuple[Study, Problem]:
    """A new study of data that is already read."""
    split = split_dataset(dataset, settings.fractions, settings.seed)
    study = Study(_with_absolute_paths(spec), settings, DataSummary.of(dataset, split), split)
    return study, _problem(study, dataset)


def reopen(study: Study, progress: Progress = silent) -> Problem:
    """Read a saved study's data again, and refuse it if it is no longer the same."""
    if gone := missing_files(study):
        raise DataMissing(f"This study's data is no longer at {gone[0]}.")
    return problem_of(study, load_dataset(study.data, progress))


def missing_files(study: Study) -> list[str]:
    return [path for path in paths_of(study.data).values() if not os.path.exists(path)]


def place_in(study: Study, folder: Path) -> DataSpec:
    """The study's data reference, with each missing file taken from `folder` if one has its name."""
    gone = missing_files(study)
    # A Windows path splits at either kind of slash, so a study from any system is understood.
    near = {
        name: folder / PureWindowsPath(path).name
        for name, path in paths_of(study.data).items()
        if path in gone
    }
    found: dict[str, Any] = {name: str(path) for name, path in near.items() if path.exists()}
    return replace(study.data, **found)


def returned(study: Study, given: DataSpec) -> DataSpec | None:
    """The study's own way of reading, at the given place, if that has the name of its lost data."""
    lost, name = study.data.source in missing_files(study), PureWindowsPath(study.data.source).name
    places: dict[str, Any] = paths_of(given)
    return replace(study.data, **places) if lost and PureWindowsPath(given.source).name == name else None


def problem_of(study: Study, dataset: Dataset) -> Problem:
    """A saved study's rows, from data that is already read."""
    if dataset.digest != study.summary.digest:
        raise InputError(
            f"The data in {study.data.source} has changed since this study was made, so the study's results "
            "do not describe it. Restore the files, or start again from the changed data."
        )
    return _problem(study, dataset)


def succeed(previous: Study | None, study: Study) -> Study:
    """Let `study` take over from `previous`: every look carries over, and the stated needs choose again."""
    if previous is None:
        return study
    study = replace(with_looks_of(previous, study), needs=previous.needs)
    if study.front is None or not study.needs.stated:
        return study
    from mosvm_core.study.decision import recommendation

    return choose(study, recommendation(study))


def with_looks_of(other: Study | None, study: Study) -> Study:
    """`study`, with the looks of both in order of time."""
    if other is None:
        return study
    # A copy of a look may know its data by an earlier name.
    known = {replace(look, data="") for look in study.looks}
    earlier = [look for look in other.looks if replace(look, data="") not in known]
    joined = replace(study, looks=tuple(sorted([*earlier, *study.looks], key=lambda look: look.time)))
    if not other.summary.marks & study.summary.marks:
        return joined
    # Data that was edited and then renamed shares nothing with its first looks, though each step did.
    return _renaming(joined, set(other.own_looks) - set(joined.own_looks))


def moved(study: Study, spec: DataSpec, dataset: Dataset) -> Study:
    """The same study, with its data at another place. Its looks take the new name, to go on counting."""
    if spec == study.data:
        return study
    summary = replace(study.summary, name=dataset.name)
    return _renaming(replace(study, data=_with_absolute_paths(spec), summary=summary), study.own_looks)


def solve(
    study: Study,
    problem: Problem,
    progress: Progress = silent,
    on_partial: Callable[[Study], None] | None = None,
) -> Study:
    """Fit the features, compute the front and recommend a choice. `on_partial` gets coarser studies first."""
    features = problem.features(portion(progress, 0, 0.15))

    def around(front: Front) -> Study:
        best = best_point(problem, front)
        points = score_points(problem, front)
        return replace(
            study, features=features, front=front, points=points, best=best, recommended=best, choice=best
        )

    settings, began = study.settings, time.perf_counter()
    front = front_of(
        problem,
        portion(progress, 0.15, 0.7),
        n_points=settings.n_points,
        max_norm=settings.max_norm,
        on_partial=(lambda coarse: on_partial(around(coarse))) if on_partial else None,
    )
    solved = around(front)
    if on_partial:
        on_partial(solved)
    recommended = recommend(problem, front, portion(progress, 0.7, 1))
    return replace(
        solved,
        recommended=recommended,
        recommended_scores=score_choice(problem, front, recommended),
        recommended_objectives=tuple(blend_objectives(problem, front, recommended).tolist()),
        choice=recommended,
        solve_seconds=time.perf_counter() - began,
    )


def refine(study: Study, problem: Problem, progress: Progress = silent) -> Callable[[Study], Study]:
    """Add points around the choice. Returns the change, to apply to the study as it stands by then."""
    _, front, choice = study.solved
    centre = max(zip(choice.shares, choice.points, strict=True))[1]
    X, y = problem.matrix(problem.train), problem.y[problem.train]
    finer = refine_front(front, X, y, centre, progress=progress)
    points, best = score_points(problem, finer), best_point(problem, finer)
    return lambda current: replace(current, front=finer, points=points, best=best)


def choose(study: Study, choice: Choice | int) -> Study:
    """Take a Choice, or the point with this index."""
    _, front, _ = study.solved
    if isinstance(choice, int):
        if not 0 <= choice < len(front):
            raise InputError(f"The front has points 0 to {len(front) - 1}; got {choice}.")
        choice = Choice((choice,))
    return replace(study, choice=choice)


def commit(study: Study, problem: Problem, where: str) -> Study:
    """Open the test rows for the present choice, and record the look."""
    if study.commitment:
        return study
    _, front, choice = study.solved
    test = measure(problem.y[study.split.test], choice.scores(front, problem.matrix(study.split.test)))
    return record_look(study, where, choice.title, test)


def record_look(study: Study, where: str, what: str, test: Metrics | None = None) -> Study:
    look = Look(
        time=datetime.now(UTC).isoformat(timespec="seconds"),
        where=where,
        what=what,
        data=study.summary.name,
        digest=study.summary.digest,
        seed=study.settings.seed,
        fractions=study.settings.fractions,
        test=test,
        classifier=study.classifier if test else "",
        roster=study.summary.roster,
    )
    return replace(study, looks=(*study.looks, look))


def _renaming(study: Study, looks: Collection[Look]) -> Study:
    """Give these looks the present name of the study's data."""
    name = study.summary.name
    return replace(
        study, looks=tuple(replace(one, data=name) if one in looks else one for one in study.looks)
    )


def _problem(study: Study, dataset: Dataset) -> Problem:
    settings, split = study.settings, study.split
    problem = Problem(
        dataset,
        dataset.y,
        split.train,
        split.validation,
        settings.features,
        settings.seed,
        settings.published,
    )
    return problem.with_features(study.features) if study.features else problem


def _with_absolute_paths(spec: DataSpec) -> DataSpec:
    """So that the study reopens from any working folder."""
    found: dict[str, Any] = {name: str(user_path(path).absolute()) for name, path in paths_of(spec).items()}
    return replace(spec, **found)
