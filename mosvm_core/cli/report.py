"""mosvm report"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from mosvm_core.cli.common import common_options, print_json, progress_line, say, warn
from mosvm_core.cli.files import FILE, require_other
from mosvm_core.errors import InputError
from mosvm_core.progress import Progress, portion

if TYPE_CHECKING:
    from mosvm_core.selection.problem import Problem
    from mosvm_core.study import Study


@click.command()
@click.argument("source", metavar="STUDY", type=FILE)
@click.option("--out", type=FILE, required=True, metavar="FILE.html", help="The report to write.")
@click.option("--without-data", is_flag=True, help="Report only what the study's file holds.")
@common_options
def command(source: Path, out: Path, without_data: bool, seed: int, as_json: bool) -> None:
    """Write a study as one HTML file that works offline. It scores no test row that was not yet open."""
    from mosvm_core.report import save_report
    from mosvm_core.study import load_study

    require_other(out, source)
    study = load_study(source)
    with progress_line() as progress:
        problem = None if without_data else _data(study, portion(progress, 0, 0.4))
        save_report(study, out, problem, portion(progress, 0.4, 1))
    print_json({"out": str(out), "with_data": problem is not None}) if as_json else say(f"Saved as {out}.")


def _data(study: "Study", progress: Progress) -> "Problem | None":
    """None where the files have moved. Changed files are refused, lest the report pass for theirs."""
    from mosvm_core.study.workflow import missing_files, reopen

    if gone := missing_files(study):
        warn([f"{gone[0]} is no longer there, so the report leaves out calibration, patterns and stability."])
        return None
    try:
        return reopen(study, progress)
    except InputError as error:
        raise InputError(f"{error} To report the saved results as they are, add --without-data.") from error
