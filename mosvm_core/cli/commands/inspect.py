"""mosvm inspect"""

from typing import TYPE_CHECKING, Any

import click

from mosvm_core.cli.common import common_options, print_json, print_table, progress_line, say, warn
from mosvm_core.cli.data_options import data_options
from mosvm_core.datasets.spec import DataSpec
from mosvm_core.errors import InputError
from mosvm_core.wording import listed

if TYPE_CHECKING:
    from mosvm_core.datasets import Dataset

Counts = dict[str, tuple[int, int]]


@click.command(short_help="Say what was read, and who was left out.")
@data_options
@common_options
def command(spec: DataSpec, seed: int, as_json: bool) -> None:
    """Say what was read, who was left out and why, and how it would be split."""
    from mosvm_core.datasets import load_dataset
    from mosvm_core.selection.splits import split_dataset

    with progress_line() as progress:
        dataset = load_dataset(spec, progress)
    warnings, counts = dataset.warnings, {}
    try:
        counts = split_dataset(dataset, seed=seed).counts(dataset.y)
    except InputError as error:  # what was read is still worth seeing
        warnings += (str(error),)
    warn(warnings)
    print_json(_as_json(dataset, counts, warnings)) if as_json else _print(dataset, counts)


def _as_json(dataset: "Dataset", counts: Counts, warnings: tuple[str, ...]) -> dict[str, Any]:
    from mosvm_core.datasets.summary import feature_names

    return {
        "name": dataset.name,
        "kind": dataset.kind,
        "simulated": dataset.simulated,
        "n_samples": len(dataset),
        "n_positive": dataset.y.sum(),
        "n_negative": (~dataset.y).sum(),
        "n_features": dataset.n_features,
        "positive": dataset.positive,
        "negative": dataset.negative,
        "features": feature_names(dataset),
        "covariates": list(dataset.covariates.columns),
        "predictors": list(dataset.predictors.columns),
        "n_groups": None if dataset.groups is None else len(set(dataset.groups)),
        "split": {
            part: {"positive": cases, "negative": controls} for part, (cases, controls) in counts.items()
        },
        "row_filter": dataset.row_filter,
        "excluded": dataset.excluded,
        "notes": dataset.notes,
        "warnings": warnings,
        "credit": dataset.credit,
    }


def _print(dataset: "Dataset", counts: Counts) -> None:
    from mosvm_core.datasets.summary import account_of, class_titles, covariates_by_class, feature_names

    say(f"{dataset.title}: {account_of(dataset)}.", "")
    totals = {"All": (dataset.y.sum(), (~dataset.y).sum()), **counts}
    rows = [(part.capitalize(), f"{cases:,}", f"{controls:,}") for part, (cases, controls) in totals.items()]
    header = ["", *class_titles(dataset.positive, dataset.negative)]
    print_table(header, rows + covariates_by_class(dataset))
    say("", "How it was read:", *(f"- {note}" for note in dataset.notes))
    if names := feature_names(dataset):
        table = dataset.kind == "table"
        shown = listed(names, 50 if table and len(names) <= 50 else 4)
        say(f"- {'Features' if table else 'Regions'}: {shown}.")
    by_reason: dict[str, list[str]] = {}
    for exclusion in dataset.excluded:
        by_reason.setdefault(exclusion.reason, []).append(exclusion.id)
    if by_reason:
        say("", "Left out:")
    for reason, ids in by_reason.items():
        more = " (--json lists them all)" * (len(ids) > 200)
        say(f"- {reason} ({len(ids):,}): {', '.join(ids[:200])}{more}")
    if dataset.credit:
        say("", dataset.credit)
