"""Options that choose a classifier from a study's front: a clinic's needs, or one point."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from mosvm_core.errors import InputError

if TYPE_CHECKING:
    from mosvm_core.study import Study

BLEND = "blend"
_NEEDS = {
    "min_sensitivity": (float, "SHARE", "The least share of cases to find, such as 0.8."),
    "min_specificity": (float, "SHARE", "The least share of the others to clear."),
    "miss_cost": (float, "N", "How many false alarms are as bad as one missed case."),
    "prevalence": (float, "SHARE", "The share of cases in your clinic.  [default: as in the data]"),
    "max_features": (int, "N", "The most features to use; not under PCA."),
}


@dataclass(frozen=True)
class Wish:
    needs: dict[str, Any]  # only those that were typed
    point: str | None

    def applied_to(self, study: "Study") -> "Study":
        """The study with these needs and their recommendation, or with the point that was named."""
        from mosvm_core.selection.weighing import NO_FEATURE_LIMIT
        from mosvm_core.study import choose, decision

        features, _, _ = study.solved
        if "max_features" in self.needs and features.unit == "components":
            raise InputError(
                f"{NO_FEATURE_LIMIT} Leave out ‹max_features›, or compute the front with ‹pca=False›."
            )
        study = decision.state_needs(study, replace(study.needs, **self.needs))
        if self.point == BLEND:
            return choose(study, study.recommended)
        return study if self.point is None else choose(study, int(self.point))


def _point(_: click.Context, __: click.Parameter, given: str | None) -> str | None:
    if given not in (None, BLEND) and not re.fullmatch(r"-?[0-9]{1,9}", given or ""):
        raise click.BadParameter(f"write a point's number, or {BLEND}; got {given!r}.")
    return given


def choice_options(command: Callable) -> Callable:
    """Add the needs and --point to a command, which receives them as `wish`."""

    @wraps(command)
    def with_wish(*args: Any, point: str | None, **options: Any) -> Any:
        needs = {name: value for name in _NEEDS if (value := options.pop(name)) is not None}
        return command(*args, wish=Wish(needs, point), **options)

    for name, (kind, metavar, about) in reversed(_NEEDS.items()):
        with_wish = click.option(f"--{name.replace('_', '-')}", type=kind, metavar=metavar, help=about)(
            with_wish
        )
    about = f"Choose this point of the front, or '{BLEND}' for the default rule's choice."
    return click.option("--point", metavar="N", callback=_point, help=about)(with_wish)
