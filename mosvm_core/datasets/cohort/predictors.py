"""Which columns a classifier may learn from, as floats and categories."""

import re
from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from mosvm_core.datasets.cohort.audits import SUSPICIOUS, find_give_aways, warn_of_codes, warn_of_suspects
from mosvm_core.datasets.dataset import Remarks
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
# Why a column is left out. The last two are guesses, so they are warned of.
_EMPTY, _DATES = "are empty", "hold dates or times"
_COUNTERS, _TEXT = "only count the rows", "hold names or free text rather than a few categories"


def as_given(frame: pd.DataFrame, changed: dict[str, Any] | None = None) -> pd.DataFrame:
    """Every column as floats or text, but for those to be `changed`. A classifier takes those it knows."""
    others = (name for name, dtype in frame.dtypes.items() if dtype != np.float64)
    typed = {
        name: (as_numbers if frame[name].dtype.kind in "iuf" else as_text)(frame[name]) for name in others
    }
    if typed := typed | (changed or {}):
        parts = [frame.drop(columns=list(typed)), pd.DataFrame(typed, index=frame.index)]
        frame = pd.concat(parts, axis=1)[frame.columns]
    return frame.reset_index(drop=True)


def read_predictors(
    frame: pd.DataFrame,
    ids: np.ndarray,
    kept: set[str],
    categorical: set[str],
    remarks: Remarks,
    screen: bool = True,
) -> pd.DataFrame:
    """Type each column, and leave out those that say nothing of a person unless they are `kept`."""
    categorical = categorical | {covariate_columns(frame.columns).get("site", "")}
    left_out: dict[str, list[str]] = defaultdict(list)
    changed: dict[str, Any] = {}
    numeric = [
        name for name, dtype in frame.dtypes.items() if dtype.kind in "iuf" and name not in categorical
    ]
    matrix = frame[numeric].to_numpy(float, na_value=np.nan)
    for place in np.flatnonzero(np.isinf(matrix).any(axis=0)):
        require_numbers(frame[numeric[place]], ids)
    counters = (np.diff(matrix[:2000], axis=0) == 1).all(axis=0) & (len(frame) >= 20 and frame.shape[1] > 1)
    for name, empty, counter in zip(numeric, np.isnan(matrix).all(axis=0), counters, strict=True):
        why = _EMPTY if empty else _COUNTERS if counter else _DATES if _DATE_NAME.search(name) else None
        if screen and why and name not in kept:
            left_out[why].append(name)
    for name in frame.columns.difference(numeric, sort=False):
        column = frame[name]
        if name not in categorical and is_text(column) and _is_meant_as_numbers(column):
            changed[name] = require_numbers(column, ids)
        elif name not in kept | categorical and (why := _unfit_as_categories(as_text(column).dropna())):
            left_out[why].append(name)
        else:
            changed[name] = as_categories(column)
    for why, names in left_out.items():
        if why in (_COUNTERS, _TEXT):
            remarks.warnings.append(f"Left out, since they {why}: {listed(names)}. ‹covariates› keeps one.")
        else:
            remarks.notes.append(f"Left out, since they {why}: {listed(names)}.")
    return as_given(frame.drop(columns=[name for names in left_out.values() for name in names]), changed)


def describe_types(frame: pd.DataFrame, remarks: Remarks) -> None:
    if categories := [name for name, dtype in frame.dtypes.items() if dtype.kind != "f"]:
        remarks.notes.append(f"Read as categories: {listed(categories)}.")
    if n_gaps := int(frame.isna().to_numpy().sum()):
        remarks.notes.append(f"Missing values: {n_gaps:,}. They are filled in from the training rows.")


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
        return _EMPTY
    if texts.head(200).str.fullmatch(_DATE, case=False).mean() > 0.8:
        return _DATES
    if _REMARKS_NAME.fullmatch(str(texts.name)):
        return _TEXT
    return _TEXT if texts.nunique() > min(MAX_CATEGORIES, max(10, len(texts) / 2)) else None


def audited(
    frame: pd.DataFrame, y: np.ndarray, kept: set[str], remarks: Remarks, suspicious: float = SUSPICIOUS
) -> pd.DataFrame:
    """Leave out what restates the label, unless it is `kept` or is all there is; warn of the rest."""
    recodings, suspects = find_give_aways(frame, y, suspicious)
    dropped = [name for name in recodings if name not in kept]
    if 0 < len(dropped) < frame.shape[1]:
        frame = frame.drop(columns=dropped)
        remarks.warnings.append(
            f"Left out, since they give the label away: {listed(dropped, len(dropped))}. If one is truly "
            "known before the diagnosis, keep it with ‹covariates›."
        )
    warn_of_suspects({name: "restates the label" for name in recodings if name in frame} | suspects, remarks)
    warn_of_codes(frame, remarks)
    return frame


def named_columns(frame: pd.DataFrame, spec: DataSpec, setting: str) -> list[str]:
    """Where no column has that very name, 'sex', 'age', 'iq' and 'site' stand for those taken as such."""
    names = getattr(spec, setting)
    known = covariate_columns(frame.columns) if names else {}
    wanted = (name if name in frame else known.get(name, name) for name in names)
    return list(dict.fromkeys(find_column(frame, name, f"‹{setting}›") for name in wanted))


def extra_predictors(
    frame: pd.DataFrame, ids: np.ndarray, spec: DataSpec, y: np.ndarray | None, remarks: Remarks
) -> pd.DataFrame:
    """The participants' columns that `spec.covariates` adds to the series. `y` is None for new people."""
    names = named_columns(frame, spec, "covariates")
    if y is None:
        return as_given(frame[names])
    if empty := [name for name in names if frame[name].isna().all()]:
        raise InputError(f"No one who is used has a value of {listed(empty)}. Take it out of ‹covariates›.")
    typed = read_predictors(
        frame[names], ids, set(names), set(named_columns(frame, spec, "categorical")), remarks
    )
    return audited(typed, y, set(names), remarks, _SUSPICIOUS_COVARIATE)
