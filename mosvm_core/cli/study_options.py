"""The options that decide a study, and how commands open and save one."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from mosvm_core.cli.common import common_options, warn
from mosvm_core.cli.data_options import data_options
from mosvm_core.cli.files import FILE, data_in_option, find_data
from mosvm_core.datasets.spec import DataSpec
from mosvm_core.errors import InputError
from mosvm_core.features.settings import CONNECTIVITY_KINDS
from mosvm_core.progress import Progress, portion
from mosvm_core.typed import comma_list

if TYPE_CHECKING:
    from mosvm_core.selection.problem import Problem
    from mosvm_core.study import Settings, Study


def _shares(_: click.Context, __: click.Parameter, given: str | None) -> tuple[float, ...] | None:
    if given is None:
        return None
    try:
        shares = [float(share) for share in given.split(":")]
        return tuple(share / sum(shares) for share in shares)
    except (ValueError, ZeroDivisionError):
        raise click.BadParameter(f"write three shares, as in 6:2:2; got {given!r}.") from None


def _names(_: click.Context, __: click.Parameter, given: str | None) -> tuple[str, ...] | None:
    return None if given is None else comma_list(given.lower())


_OPTIONS = (
    click.option("--points", "n_points", type=int, metavar="N", help="Points on the front.  [default: 200]"),
    click.option(
        "--max-norm", type=float, help="The cap on the model's size.  [default: from the training rows]"
    ),
    click.option(
        "--split",
        "fractions",
        callback=_shares,
        metavar="A:B:C",
        help="Train, validation, test.  [default: 6:2:2]",
    ),
    click.option("--published", is_flag=True, default=None, help="Use the papers' protocol and settings."),
    click.option("--connectivity", type=click.Choice(list(CONNECTIVITY_KINDS)), help="For region series."),
    click.option("--pca/--no-pca", default=None, help="[default: for region series, not for tables]"),
    click.option(
        "--regress-out", callback=_names, metavar="NAME[,...]", help="Any of sex, age, iq and site."
    ),
    click.option("--atlas-components", type=int, metavar="N", help="The size of a learned atlas."),
    click.option("--out", type=FILE, metavar="STUDY", help="Save the study."),
    data_in_option,
)
_FEATURE_SETTINGS = ("connectivity", "pca", "regress_out", "atlas_components")
_SETTINGS = ("n_points", "max_norm", "fractions", "published", "seed", *_FEATURE_SETTINGS)


@dataclass(frozen=True)
class Request:
    """The study that a command line asks for. DATA may itself be a study file, which is then updated."""

    spec: DataSpec
    given: dict[str, Any]  # only the settings that were typed
    out: Path | None
    data_in: Path | None = None

    def open(self, progress: Progress, *, solved: bool = True) -> "tuple[Study, Problem]":
        from mosvm_core.study import Settings, decision, load_study, workflow

        # Read before any work, so that a file which is not a study is refused and never overwritten.
        replaced = load_study(self.out) if self.out and self.out.exists() else None
        if self.out and not self.out.parent.is_dir():
            raise InputError(f"Cannot write {self.out}: the folder {self.out.parent} does not exist.")
        reading = portion(progress, 0, 0.3 if solved else 1)
        if self._is_study:
            if self.spec != DataSpec(self.spec.source):
                raise InputError("A study already says how its data is read. Leave out the options on data.")
            path = Path(self.spec.source)
            study, problem = find_data(load_study(path), self.data_in or path.parent, reading)
            if (settings := self._settings(study.settings)) != study.settings:
                changed, problem = workflow.study_of(study.data, problem.dataset, settings)
                study = workflow.succeed(study, changed)
        elif self.data_in:
            raise InputError("--data-in says where a study's data has moved to, and DATA is not a study.")
        else:
            study, problem = workflow.start_study(self.spec, self._settings(Settings()), reading)
        warn(study.summary.warnings)
        if solved and study.front is None:
            study = workflow.solve(study, problem, portion(progress, 0.3, 1))
            study = workflow.choose(study, decision.recommendation(study))  # for any needs that it states
        return workflow.with_looks_of(replaced, study), problem

    def finish(self, study: "Study", show: Callable[[], None]) -> None:
        """Write to --out, or back to the study that was given, with any look added there meanwhile.

        Results are shown after that, so a closed pipe loses no look, and even if it fails, so a full disk
        loses no run.
        """
        from mosvm_core.study import load_study, save_study, workflow

        try:
            if path := self.out or (Path(self.spec.source) if self._is_study else None):
                save_study(workflow.with_looks_of(load_study(path) if path.exists() else None, study), path)
        finally:
            show()

    @property
    def _is_study(self) -> bool:
        return self.spec.source.lower().endswith(".mosvm")

    def _settings(self, base: "Settings") -> "Settings":
        given = dict(self.given)
        if given.pop("published", False) and not base.published:
            base = base.as_published()
        features = {name: given.pop(name) for name in _FEATURE_SETTINGS if name in given}
        return replace(base, features=replace(base.features, **features), **given)


def study_options(command: Callable) -> Callable:
    """Add DATA and every option on data and settings. The command receives `request` and `as_json`."""

    @wraps(command)
    def with_request(
        *args: Any, spec: DataSpec, out: Path | None, data_in: Path | None, **options: Any
    ) -> Any:
        source = click.get_current_context().get_parameter_source
        settings = {name: options.pop(name) for name in _SETTINGS}
        given = {
            name: value for name, value in settings.items() if source(name) is ParameterSource.COMMANDLINE
        }
        return command(*args, request=Request(spec, given, out, data_in), **options)

    decorated = data_options(with_request)
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return common_options(decorated)
