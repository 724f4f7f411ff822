"""Files that commands read and write."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mosvm_core.errors import DataMissing, InputError
from mosvm_core.progress import Progress

if TYPE_CHECKING:
    from mosvm_core.selection.problem import Problem
    from mosvm_core.study import Study

FILE = click.Path(dir_okay=False, path_type=Path)

data_in_option = click.option(
    "--data-in",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="The folder that a study's data has moved to.  [default: the study's own]",
)


def find_data(study: "Study", folder: Path, progress: Progress) -> "tuple[Study, Problem]":
    """Read a saved study's data, looking in `folder` for whatever has moved."""
    from mosvm_core.study import workflow

    place = workflow.place_in(study, folder)
    try:
        problem = workflow.reopen(replace(study, data=place), progress)
    except DataMissing as error:
        raise DataMissing(f"{error} Name the folder that now holds it with --data-in.") from error
    return workflow.moved(study, place, problem.dataset), problem


def require_other(out: Path | None, *sources: Path | str | None) -> None:
    """Refuse an --out that would overwrite a command's own input."""
    for source in sources:
        if out and source and out.resolve() == Path(source).resolve():
            raise InputError(f"--out would overwrite {source}, which is being read. Choose another name.")
