"""Which columns a classifier may learn from, as floats and categories."""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mosvm_core.datasets.cohort.audits import SUSPICIOUS, code_warnings, find_give_aways, suspect_warnings
from mosvm_core.datasets.spec import DataSpec
from mosvm_core.datasets.tables.cells import as_categories, as_numbers, as_text, is_text, require_numbers
from mosvm_core.datasets.tables.columns import covariate_columns, find_column
from mosvm_core.errors import InputError
from mosvm_core.wording import listed

MAX_CATEGORIES = 100
_SUSPICIOUS_COVARIATE = 0.85  # no honest extra predictor of a diagnosis comes near this alone
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = (
    r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{2,4}"
    rf"|\d\d?[ -]{_MONTH}[ -]\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})(?:[ t].*)?|\d\d?:\d\d(?::[\d.]+)?"
)
_WITH_UNIT = r"[$€£¥] ?-?[\d.,]+|-?[\d.,]+ ?[^\d\s.,:/-]{1,6}(?:/\w+)?"
_DATE_NAME = re.compile(r"(?:^|[\W_])(?:date|datum|dob|timestamp)(?:$|[\W_])", re.IGNORECASE)
_REMARKS_NAME = re.compile(r"remarks?|comments?|notes?|bemerkung(en)?", re.IGNORECASE)
_WHY_LEFT_OUT = {
    "empty": "Left out, since they are empty",
    "date": "Left out, since they hold dates or times",
    "counter": "Left out, since they only count the rows",
    "text": "Left out, since they hold names or free text rather than a few categories",
}


@dataclass(frozen=True, eq=False)
class Predictors:
    frame: pd.DataFrame
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    def described(self) -> tuple[str, ...]:
        """The notes, and how the columns that stayed are typed and filled."""
        notes = list(self.notes)
        if categories := [name for name, dtype in self.frame.dtypes.items() if _holds_words(dtype)]:
            notes.append(f"Read as categories: {listed(categories)}.")
        if n_gaps := int(self.frame.isna().to_numpy().sum()):
            notes.append(f"Missing values: {n_gaps:,}. They are filled in from the training rows.")
        return tuple(notes)


def as_given(frame: pd.DataFrame) -> pd.DataFrame:
    """For new people: every column stays, and the classifier takes those it knows."""
    others = {name: dtype for name, dtype in frame.dtypes.items() if dtype != np.float64}
    changed = {
        name: as_text(frame[name]) if _holds_words(dtype) else as_numbers(frame[name])
        for name, dtype in others.items()
    }
    return _with_columns(frame, changed)


def _holds_words(dtype: Any) -> bool:
    return dtype.kind not in "iuf"


def _with_columns(frame: pd.DataFrame, changed: dict[str, Any]) -> pd.DataFrame:
    if changed:
        parts = [frame.drop(columns=list(changed)), pd.DataFrame(changed, index=frame.index)]
        frame = pd.concat(parts, axis=1)[frame.columns]
    return frame.reset_index(drop=True)


def read_predictors(
    frame: pd.DataFrame, ids: np.ndarray, kept: set[str], categorical: set[str], screen: bool = True
) -> Predictors:
    """Type each column, and leave out those that say nothing of a person unless they are `kept`."""
    categorical = categorical | {covariate_columns(frame.columns).get("site", "")}
    left_out: dict[str, list[str]] = defaultdict(list)
    changed: dict[str, Any] = {}
    numeric = [
        name for name, dtype in frame.dtypes.items() if not _holds_words(dtype) and name not in categorical
    ]
    matrix = frame[numeric].to_numpy(float, na_value=np.nan)
    for place in np.flatnonzero(np.isinf(matrix).any(axis=0)):
        require_numbers(frame[numeric[place]], ids)
    if screen:
        counts_up = (
            (np.diff(matrix[:2000], axis=0) == 1).all(axis=0) & (len(frame) >= 20) & (frame.shape[1] > 1)
        )
        for name, empty, counter in zip(numeric, np.isnan(matrix).all(axis=0), counts_up, strict=True):
            why = "empty" if empty else "counter" if counter else "date" if _DATE_NAME.search(name) else None
            if why and name not in kept:
                left_out[why].append(name)
    for name in frame.columns.difference(numeric, sort=False):
        column = frame[name]
        if name not in categorical and is_text(column) and _is_meant_as_numbers(column):
            changed[name] = require_numbers(column, ids)
        elif name not in kept | categorical and (why := _unfit_as_categories(as_text(column).dropna())):
            left_out[why].append(name)
        else:
            changed[name] = as_categories(column)

    sentences = {why: f"{_WHY_LEFT_OUT[why]}: {listed(names)}." for why, names in left_out.items()}
    warnings = [
        f"{sentences.pop(why)} --covariates keeps one." for why in ("text", "counter") if why in sentences
    ]
    frame = frame.drop(columns=[name for names in left_out.values() for name in names])
    frame = as_given(_with_columns(frame, changed))
    return Predictors(frame, tuple(sentences.values()), tuple(warnings))


def _is_meant_as_numbers(column: pd.Series) -> bool:
    """Numbers with slips among them, as against categories such as 1, 2, 3a and 3b."""
    numbers = as_numbers(column)
    good, n_strays = numbers[np.isfinite(numbers)], int(np.isinf(numbers).sum())
    if len(np.unique(good)) > 8:
        return len(good) >= n_strays / 4 or column[np.isinf(numbers)].nunique() <= 3
    head = as_text(column.dropna().head(200))
    if head.nunique() > 12 and head.str.fullmatch(_WITH_UNIT).mean() > 0.8:
        return True
    return len(good) > n_strays and n_strays <= max(1, len(good) / 20)


def _unfit_as_categories(texts: pd.Series) -> str | None:
    if texts.empty:
        return "empty"
    if texts.head(200).str.fullmatch(_DATE, case=False).mean() > 0.8:
        return "date"
    if _REMARKS_NAME.fullmatch(str(texts.name)):
        return "text"
    return "text" if texts.nunique() > min(MAX_CATEGORIES, max(10, len(texts) / 2)) else None


def audited(
    predictors: Predictors, y: np.ndarray, kept: set[str], suspicious: float = SUSPICIOUS
) -> Predictors:
    """Leave out what restates the label, unless it is `kept` or is all there is; warn of the rest."""
    frame = predictors.frame
    found = find_give_aways(frame, y, suspicious)
    dropped = [name for name in found.recodings if name not in kept]
    if len(dropped) == frame.shape[1]:
        dropped = []
    suspects = {
        name: "restates the label" for name in found.recodings if name not in dropped
    } | found.suspects
    warnings = (
        f"Left out, since they give the label away: {listed(dropped, len(dropped))}. If one is truly known "
        "before the diagnosis, keep it with --covariates.",
    ) * bool(dropped)
    frame = frame.drop(columns=dropped)
    warnings += suspect_warnings(suspects) + code_warnings(frame) + predictors.warnings
    return Predictors(frame, predictors.notes, warnings)


def named_columns(frame: pd.DataFrame, names: tuple[str, ...], option: str) -> list[str]:
    """'sex', 'age', 'iq' and 'site' also stand for the columns that were recognised as those."""
    known = covariate_columns(frame.columns) if names else {}
    return list(dict.fromkeys(find_column(frame, known.get(name, name), option) for name in names))


def extra_predictors(
    frame: pd.DataFrame, ids: np.ndarray, spec: DataSpec, y: np.ndarray | None
) -> Predictors:
    """The participants' columns that --covariates adds to the series. `y` is None for new people."""
    names = named_columns(frame, spec.covariates, "--covariates")
    if y is None:
        return Predictors(as_given(frame[names]))
    if empty := [name for name in names if frame[name].isna().all()]:
        raise InputError(f"No one who is used has a value of {listed(empty)}. Take it out of --covariates.")
    categorical = set(named_columns(frame, spec.categorical, "--categorical"))
    return audited(
        read_predictors(frame[names], ids, set(names), categorical), y, set(names), _SUSPICIOUS_COVARIATE
    )
