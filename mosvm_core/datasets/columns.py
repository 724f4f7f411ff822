"""Finding columns: the one a user names, and those whose names say what they hold."""

import difflib
import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from mosvm_core.datasets.cells import as_text, is_text, map_values, match_key
from mosvm_core.datasets.wording import listed, quoted
from mosvm_core.errors import InputError

_PERSON = "participant|subject|subj|sub|patient|pat|pt|person|individual|scandir"
_RECORD = "record|case|sample|study|scan|file|row|visit|encounter"
_PERSON_ID = re.compile(
    rf"(src)?({_PERSON})(id|no|nr|nbr|num|number|code|key|name|identifier)|mrn|pid|ptid|rid|eid|usubjid"
)
_OTHER_ID = re.compile(
    rf"id|identifier|idno|idnumber|uid|uuid|guid|(file|first|last|full|sur)?name|编号|姓名"
    rf"|({_RECORD})(id|no|nr|number|code|codenumber)"
)
# An ID only if its values look like one: 'patient' may as well hold yes and no.
_MAYBE_ID = re.compile(rf"{_PERSON}|record|case|sample|file|row|index|no|nr|number|")
_COVARIATES = {
    "sex": "sex|gender|geschlecht|sexe|sexo|性别",
    "age": "age|ageatscan|ageyears?|ageinyears|ageyrs?|agey|alter|edad|年龄",
    "iq": "iq|fiq|(wisc|wasi|wais)?fsiq|fullscaleiq|full4iq|fulliq",
    "site": "site|siteid|sitename|centre|center|hospital",
}
_SEXES = {"f": "F", "female": "F", "woman": "F", "girl": "F", "m": "M", "male": "M", "man": "M", "boy": "M"}


def plain_name(name: str) -> str:
    """A name without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


def matching_column(names: Iterable[str], wanted: str) -> str | None:
    """The column that `wanted` names: exactly, else in any case, else with any punctuation."""
    names = list(names)
    for simplify in (str, match_key, plain_name):
        found = [name for name in names if simplify(name) == simplify(wanted)]
        if len(found) == 1:
            return found[0]
    return None


def find_column(frame: pd.DataFrame, wanted: str, option: str) -> str:
    """As `matching_column`, or by its position from 1; refuses a name that fits none."""
    names = list(frame.columns)
    if found := matching_column(names, wanted):
        return found
    if wanted.isdecimal() and len(wanted) < 9 and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    close = difflib.get_close_matches(wanted, names, n=1)
    hint = f" Did you mean {quoted(close[0])}?" if close else ""
    raise InputError(
        f"There is no column {quoted(wanted)} for {option}.{hint} The columns are {listed(names, 30)}."
    )


def named_like_id(name: str) -> bool:
    plain = plain_name(name)
    return bool(_surely_id(name) or _MAYBE_ID.fullmatch(plain) or name == "column 1")


def _surely_id(name: str) -> bool:
    plain = plain_name(name)
    word = re.search(r"(?i:^id[ _.-]|[ _.-]id$)|[a-z](ID|Id)$", name)
    return bool(_PERSON_ID.fullmatch(plain) or _OTHER_ID.fullmatch(plain) or word)


def id_columns(frame: pd.DataFrame) -> list[str]:
    """The columns whose names mark them as IDs, with the likeliest to name a person first."""
    ranked = []
    for position, name in enumerate(frame.columns):
        plain = plain_name(name)
        if not named_like_id(name) or re.fullmatch(_COVARIATES["site"], plain):
            continue
        column = frame[name].dropna()
        if column.empty:
            continue
        if not _surely_id(name):
            whole = is_text(column) or bool((column % 1 == 0).all())
            person = re.fullmatch(_PERSON, plain) and column.nunique() > min(4, len(column) - 1)
            counter = column.is_unique and (is_text(column) or name != "column 1")
            if not (whole and (person or counter)):
                continue
        if _PERSON_ID.fullmatch(plain) or re.fullmatch(_PERSON, plain):
            rank = 2 if plain.endswith("name") else 0
        else:
            rank = 1 if _OTHER_ID.fullmatch(plain) and not plain.endswith("name") else 3
        ranked.append((rank, position, name))
    return [name for *_, name in sorted(ranked)]


def covariate_columns(names: Iterable[str]) -> dict[str, str]:
    """Which column holds each of sex, age, iq and site."""
    plain = {plain_name(name): name for name in reversed(list(names))}
    found: dict[str, str] = {}
    for covariate, patterns in _COVARIATES.items():
        for pattern in re.split(r"\|(?![^(]*\))", patterns):  # the earlier spelling wins
            for key in filter(re.compile(pattern).fullmatch, plain):
                found.setdefault(covariate, plain[key])
    return found


def read_covariates(frame: pd.DataFrame) -> pd.DataFrame:
    """Sex and site as text, age and iq as numbers, under those names."""
    covariates = {}
    for covariate, name in covariate_columns(frame.columns).items():
        column = frame[name]
        if covariate == "sex":
            column = map_values(as_text(column), lambda text: _SEXES.get(text.casefold(), text), "str")
        elif covariate == "site":
            column = as_text(column)
        else:
            column = pd.to_numeric(column, errors="coerce").astype(float)
            column = column.where(np.isfinite(column) & (column > -99))
        if column.notna().any():
            covariates[covariate] = column
    return pd.DataFrame(covariates, index=frame.index)
