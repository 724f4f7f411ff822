"""Who is in the data: IDs, labels, groups and covariates, from a table with one row a sample."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from mosvm_core.datasets.cohort.audits import duplicates_warning
from mosvm_core.datasets.cohort.labels import Classes, is_diagnosed, label_column, label_values, read_classes
from mosvm_core.datasets.cohort.predictors import extra_predictors
from mosvm_core.datasets.dataset import Dataset, Exclusion
from mosvm_core.datasets.spec import DataSpec
from mosvm_core.datasets.tables.cells import as_text, match_key, match_keys
from mosvm_core.datasets.tables.columns import find_column, matching_column, read_covariates
from mosvm_core.errors import InputError
from mosvm_core.wording import counted, listed, quoted

_LONGEST_ID = 200  # every ID takes the room of the longest


@dataclass(frozen=True, eq=False)
class People:
    """The rows of a table that are still in, and why the others are out."""

    table: pd.DataFrame  # every row, as read
    all_ids: np.ndarray
    rows: np.ndarray  # positions in `table`
    spec: DataSpec
    label: str | None  # None for new people to score
    excluded: tuple[Exclusion, ...] = ()
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def ids(self) -> np.ndarray:
        return self.all_ids[self.rows]

    @property
    def frame(self) -> pd.DataFrame:
        whole = len(self.rows) == len(self.table)
        return self.table if whole else self.table.iloc[self.rows]

    def without(self, reasons: Mapping[int, str]) -> "People":
        """Leave out some of those still in, by position, each for its reason."""
        ids = self.ids
        excluded = tuple(Exclusion(str(ids[place]), reason) for place, reason in sorted(reasons.items()))
        return replace(self, rows=np.delete(self.rows, list(reasons)), excluded=self.excluded + excluded)

    def noting(self, *notes: str, warnings: tuple[str, ...] = ()) -> "People":
        return replace(self, notes=self.notes + notes, warnings=self.warnings + warnings)

    def finding_copies(self, keys: Sequence[Hashable]) -> "tuple[People, np.ndarray]":
        """Given a key for each person's scan, warn of equal ones. Also returns the `twins` for `dataset`."""
        codes = pd.factorize(pd.Series(keys))[0]
        twins = np.where(np.bincount(codes)[codes] > 1, codes, -1)
        if self.label is None or (twins < 0).all():
            return self, twins
        return self.noting(warnings=(duplicates_warning(twins, self.ids, self.classes.y, "scan"),)), twins

    @cached_property
    def classes(self) -> Classes:
        if not len(self):
            if not self.excluded:
                raise InputError("The table has no rows. Export it again.")
            last = self.excluded[-1]
            raise InputError(f"Everyone was left out. For one, {quoted(last.id)}: {last.reason.rstrip('.')}.")
        if self.label is None:
            return Classes(np.zeros(len(self), bool), "positive", "negative")
        known = self.table[self.label]
        return read_classes(known.iloc[self.rows], self.spec.positive, known)

    def dataset(
        self,
        name: str,
        kind: Literal["table", "series", "scans"],
        samples: Any,
        twins: np.ndarray | None = None,
        **fields: Any,
    ) -> Dataset:
        """The Dataset of these people, given one sample each. `fields` are further Dataset fields.

        Samples that share a code in `twins` are copies of each other, and are kept together.
        """
        classes, frame, people = self.classes, self.frame, self
        if kind != "table":
            items, samples = samples, np.empty(len(samples), object)
            for place, item in enumerate(items):
                samples[place] = item
            if self.spec.covariates:
                extra = extra_predictors(frame, self.ids, self.spec, classes.y if self.label else None)
                fields["predictors"] = extra.frame
                people = self.noting(*extra.described(), warnings=extra.warnings)
        groups = None
        if self.label is not None:
            people, links = people._links(frame)
            groups = linked_groups(links if twins is None else [*links, twins])
        return Dataset(
            name,
            kind,
            samples,
            classes.y,
            self.ids,
            classes.positive,
            classes.negative,
            labelled=self.label is not None,
            groups=groups,
            covariates=read_covariates(frame).reset_index(drop=True),
            excluded=self.excluded,
            notes=classes.notes + people.notes,
            warnings=classes.warnings + people.warnings,
            **fields,
        )

    def _links(self, frame: pd.DataFrame) -> "tuple[People, list[np.ndarray]]":
        """Codes that tie rows together: a repeated ID, and --group."""
        people = self
        codes, distinct = pd.factorize(
            pd.Series(self.ids).str.lower().str.removeprefix("sub-").str.lstrip("0")
        )
        links = [codes]
        if len(distinct) < len(self):
            people = people.noting(
                f"IDs repeat: {len(self):,} rows come from {len(distinct):,} IDs. The rows of one ID stay on "
                "one side of every split."
            )
        if self.spec.group:
            name = find_column(frame, self.spec.group, "--group")
            if name == self.label:
                raise InputError(f"Column {quoted(name)} is the label. --group names a family, site or run.")
            codes, distinct = pd.factorize(match_keys(frame[name]))
            links.append(codes)
            people = people.noting(
                f"Splits keep each of the {len(distinct):,} values of {quoted(name)} whole."
            )
        return people, links


def linked_groups(links: list[np.ndarray]) -> np.ndarray | None:
    """Number the sets of rows tied together by sharing any code (-1 ties none); None if no two are."""
    n_rows = len(links[0])
    links = [codes for codes in links if (codes >= 0).any() and np.bincount(codes[codes >= 0]).max() > 1]
    if not links:
        return None
    from scipy.sparse import coo_array, csgraph

    rows = np.concatenate([np.flatnonzero(codes >= 0) for codes in links])
    hubs = np.concatenate([codes[codes >= 0] + n_rows * (1 + step) for step, codes in enumerate(links)])
    graph = coo_array((np.ones(len(rows)), (rows, hubs)), shape=(hubs.max() + 1,) * 2)
    return pd.factorize(csgraph.connected_components(graph, directed=False)[1][:n_rows])[0]


def select_people(table: pd.DataFrame, ids: np.ndarray, spec: DataSpec, labelled: bool = True) -> People:
    """Apply --where, and leave out those with no diagnosis."""
    chosen, notes = np.ones(len(table), bool), []
    for wanted, values in spec.where:
        name = find_column(table, wanted, "--where")
        keys = match_keys(table[name])
        if absent := [value for value in values if not (keys == match_key(value)).any()]:
            raise InputError(
                f"Column {quoted(name)} never holds {listed(absent)}. Choose --where from "
                f"{listed(label_values(table[name]))}."
            )
        chosen &= keys.isin(set(map(match_key, values))).to_numpy()
        notes.append(
            f"Only rows whose {quoted(name)} is {listed(values)} are used: "
            f"{chosen.sum():,} of {counted(len(table), 'row')}."
        )
    if not chosen.any() and spec.where:
        raise InputError("No row meets every --where condition. Remove one of them.")
    label = label_column(table, spec) if labelled else None
    people = People(table, ids, np.flatnonzero(chosen), spec, label, notes=tuple(notes))
    if label is None:
        return people
    if any(matching_column(table.columns, name) == label for name in spec.covariates):
        raise InputError(f"Column {quoted(label)} is the label, so it cannot be in --covariates too.")
    column = table[label].iloc[people.rows]
    undiagnosed = np.flatnonzero(~is_diagnosed(column))
    return people.without(
        {
            int(place): f"no label: {quoted(label)} is {'missing' if pd.isna(value) else quoted(value)}"
            for place, value in zip(undiagnosed, as_text(column.iloc[undiagnosed]), strict=True)
        }
    )


def row_ids(table: pd.DataFrame, column: str | None) -> np.ndarray:
    """Each row's ID as text; its number from 1 where it has none."""
    numbers = pd.Series(np.arange(1, len(table) + 1), index=table.index).astype("str")
    ids = numbers if column is None else as_text(table[column])
    if ids.hasnans:
        ids = ids.fillna("row " + numbers)
    return ids.str.slice(0, _LONGEST_ID).to_numpy(dtype=object).astype(str)
