"""What a form can offer for a source: its columns and their values, and a first guess at the label."""

from dataclasses import dataclass, field, replace

from mosvm_core.datasets.labels import (
    MAX_LABEL_VALUES,
    evident_positive,
    label_candidates,
    label_column,
    label_values,
)
from mosvm_core.datasets.loading import find_source, label_table
from mosvm_core.datasets.spec import DataSpec
from mosvm_core.errors import InputError

_MAX_OFFERED = 60


@dataclass(frozen=True)
class Choices:
    kind: str  # "table", "series" or "images"
    columns: tuple[str, ...] = ()
    values: dict[str, dict[str, int]] = field(
        default_factory=dict
    )  # of few-valued columns, likeliest label first
    sheets: tuple[str, ...] = ()
    label: str | None = None  # where it was named, or is in no doubt


def read_choices(spec: DataSpec) -> Choices:
    """Raises InputError if there is nothing at the path. A table that cannot be read offers no columns."""
    kind = find_source(spec).kind
    try:
        table = label_table(spec)
    except InputError:
        return Choices(kind)
    if table is None:
        return Choices(kind)
    try:
        label = label_column(table.frame, spec)
    except InputError:
        label = None
    offered = dict.fromkeys(filter(None, [label, *label_candidates(table.frame)[:_MAX_OFFERED]]))
    values = {
        name: dict(list(label_values(table.frame[name]).items())[:MAX_LABEL_VALUES]) for name in offered
    }
    return Choices(kind, tuple(table.frame.columns), values, table.sheets, label)


def with_guesses(spec: DataSpec, choices: Choices) -> tuple[DataSpec, bool]:
    """Fill in the label and its positive values, and say whether either had to be guessed."""
    label = choices.label or next(iter(choices.values), None)
    if label is None:
        return spec, False
    values = list(choices.values[label])
    evident = spec.positive or evident_positive(values)
    # Failing that, the commonest value is taken for the controls.
    return replace(spec, label=label, positive=evident or tuple(values[1:])), not (choices.label and evident)
