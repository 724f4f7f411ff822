"""What could make a result look better than it is: give-away columns, codes for gaps, copied rows."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mosvm_core.wording import counted, listed, quoted

_ROWS_A_CLASS = 2000
_MAX_LEVELS = 30
_RECODING = 0.85  # of the label's information; enough only for a column that is also named like a label
_FEWEST_TO_TELL = 25  # in a smaller class, an honest test may well agree with the label in every row
_LIKE_LABEL = re.compile(
    r"^class$|(?<![a-z])(?:diagnos(?!tic)|(?:dx|label|target|outcome|subtype)(?![a-z]))", re.IGNORECASE
)
SUSPICIOUS = 0.95
# Scores that diagnoses are made from, and what follows from one. They mislead well short of SUSPICIOUS.
_CLINICAL = re.compile(
    r"(?<![a-z])(?:diagnos|medicat|treat|therap|symptom|severity|inattent|impulsiv|conners"
    r"|(?:dx|meds?|adhd|ados|adi|srs|scq|mmse|moca|cdr|panss|hamd|bdi|phq|ymrs|updrs)(?![a-z]))",
    re.IGNORECASE,
)
_SUSPECT_CODES = (-1, -9, -99, -99.9, -777, -888, -999.9, 99, 777, 888, 999, 999.9, 8888, 9999, 99999)


@dataclass(frozen=True)
class GiveAways:
    recodings: tuple[str, ...]  # columns that restate the label
    suspects: dict[str, str]  # other columns, each with why


def as_matrix(frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The columns as floats, with categories numbered; and which columns hold categories."""
    is_category = np.array([dtype.kind != "f" for dtype in frame.dtypes])
    matrix = np.empty(frame.shape, order="F")
    matrix[:, ~is_category] = frame.loc[:, ~is_category].to_numpy(float)
    for place in np.flatnonzero(is_category):
        codes = pd.factorize(frame.iloc[:, place])[0]
        matrix[:, place] = np.where(codes < 0, np.nan, codes)
    return matrix, is_category


def find_give_aways(frame: pd.DataFrame, y: np.ndarray, suspicious: float = SUSPICIOUS) -> GiveAways:
    """Columns that alone tell the classes apart better than a measurement plausibly could."""
    generator = np.random.default_rng(0)
    rows = np.concatenate([generator.permutation(np.flatnonzero(side))[:_ROWS_A_CLASS] for side in (y, ~y)])
    (matrix, is_category), y, names = as_matrix(frame.iloc[rows]), y[rows], list(frame.columns)
    # Among many columns and few rows, chance alone makes a perfect one. The evidence to beat, in nats:
    chance = np.log(len(names)) + 7
    cuts, n_values = _best_cuts(matrix, y, chance)
    few = (n_values <= min(_MAX_LEVELS, len(y) // 5)) | is_category
    gaps, clinical = np.isnan(matrix), [bool(_CLINICAL.search(name)) for name in names]
    information = _evidence(_level_counts(y, y))
    recodings: list[int] = []
    suspects = {}
    for place in np.flatnonzero(
        few | gaps.any(axis=0) | (cuts >= np.where(clinical, 0, suspicious))
    ).tolist():
        name = names[place]
        counts = _level_counts(matrix[:, place] if few[place] else gaps[:, place], y)
        shares = counts / counts.sum(axis=0)
        evidence = _evidence(counts)
        accuracy = shares.max(axis=1).sum() / 2 if evidence > chance + len(counts) else 0
        only_cases = counts[counts[:, 0] <= 0.02 * counts[:, 1], 1].max(initial=0)
        exact = not counts.min(axis=1).any() and min(y.sum(), (~y).sum()) >= _FEWEST_TO_TELL
        # A graded score that parts the classes is a strong predictor, and no copy.
        copy = exact and (len(counts) == 2 or (is_category[place] and (counts > 0).sum(axis=0).min() == 1))
        if accuracy and (copy or (evidence >= _RECODING * information and _LIKE_LABEL.search(name))):
            recodings.append(place)
        elif (best := max(accuracy, 0 if is_category[place] else cuts[place])) >= suspicious:
            suspects[name] = f"alone reaches a balanced accuracy of {best:.0%}"
        elif only_cases >= 0.3 * y.sum() and -only_cases * np.log(y.mean()) > chance + 5:
            suspects[name] = "has a value that only cases have" if few[place] else "is filled in by class"
        elif clinical[place] and best >= 0.65:
            suspects[name] = f"is named like a symptom score or treatment and alone reaches {best:.0%}"
    for source in [place for place in recodings if few[place]]:
        recodings += _indicators_of(matrix, source, np.flatnonzero(n_values == 2))
    recoded = tuple(names[place] for place in sorted(set(recodings)))
    return GiveAways(recoded, {name: why for name, why in suspects.items() if name not in recoded})


def _best_cuts(matrix: np.ndarray, y: np.ndarray, chance: float) -> tuple[np.ndarray, np.ndarray]:
    """Each column's balanced accuracy at its best threshold, gaps aside; and its number of values."""
    order = np.argsort(matrix, axis=0)
    ranked = np.take_along_axis(matrix, order, axis=0)
    filled = ~np.isnan(ranked)
    steps = ranked[1:] > ranked[:-1]
    cases, controls = np.cumsum(y[order] & filled, axis=0), np.cumsum(~y[order] & filled, axis=0)
    n_cases, n_controls = np.maximum(cases[-1], 1), np.maximum(controls[-1], 1)
    apart = (np.abs(cases / n_cases - controls / n_controls)[:-1] * steps).max(axis=0, initial=0)
    total = n_cases + n_controls
    enough = n_cases * np.log(total / n_cases) + n_controls * np.log(total / n_controls) > chance + 3
    return np.where(enough, (1 + apart) / 2, 0), steps.sum(axis=0) + filled.any(axis=0)


def _level_counts(column: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Controls and cases for each value, with a gap as one more value."""
    values, codes = np.unique(column, return_inverse=True)
    return np.bincount(2 * codes + y, minlength=2 * len(values)).reshape(-1, 2)


def _evidence(counts: np.ndarray) -> float:
    """The log-likelihood ratio of a table of counts against independence."""
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    seen = counts > 0
    return float((counts[seen] * np.log(counts[seen] / expected[seen])).sum())


def _indicators_of(matrix: np.ndarray, source: int, binary: np.ndarray) -> list[int]:
    """The yes/no columns that follow from another column's value, as its one-hot copies do."""
    _, first, codes = np.unique(matrix[:, source], return_index=True, return_inverse=True)
    columns = matrix[:, binary]
    return binary[(columns == columns[first[codes]]).all(axis=0)].tolist()


def suspect_warnings(suspects: dict[str, str]) -> tuple[str, ...]:
    if not suspects:
        return ()
    reasons = "; ".join(f"{quoted(name)} {why}" for name, why in list(suspects.items())[:8])
    more = f"; and {len(suspects) - 8:,} more" if len(suspects) > 8 else ""
    return (
        f"Check for columns that give the label away: {reasons}{more}. Leave out any that is known only "
        "after the diagnosis, or that the diagnosis was made from.",
    )


def code_warnings(frame: pd.DataFrame) -> tuple[str, ...]:
    """Point out a 999 or the like that stands far from the rest of its column."""
    numbers = frame.loc[:, [dtype.kind == "f" for dtype in frame.dtypes]]
    matrix = numbers.to_numpy(float)
    ends = np.fmin.reduce(matrix, axis=0), np.fmax.reduce(matrix, axis=0)
    warnings = []
    for code in _SUSPECT_CODES:
        names = []
        for place in np.flatnonzero(ends[code > 0] == code):
            column = matrix[:, place]
            rest = column[(column != code) & ~np.isnan(column)]
            if len(rest) >= 5 and (
                rest.min() >= (5 if code == -1 else code / 3) if code < 0 else rest.max() < code / 3
            ):
                names.append(numbers.columns[place])
        if names:
            warnings.append(
                f"{code} stands far from the other values of {listed(names)}, like a code for a missing "
                f"value. If it is one, add --missing={code}."
            )
    return tuple(warnings)


def find_duplicates(frame: pd.DataFrame, ids: np.ndarray, y: np.ndarray) -> tuple[np.ndarray | None, str]:
    """A code that copies of a row share, or None if rows agree only by chance; and a sentence on them."""
    rows = np.arange(len(frame))
    for columns in (frame.iloc[:, :8], frame):  # a few columns clear most rows
        hashes = pd.util.hash_pandas_object(columns.iloc[rows], index=False)
        copied = hashes.duplicated(keep=False).to_numpy()
        rows, codes = rows[copied], pd.factorize(hashes[copied])[0]
        if not len(rows):
            return None, ""
    sizes = np.bincount(codes)
    agreeing = np.prod(
        [_chance_of_agreeing(frame.iloc[:5000, place]) for place in range(frame.shape[1])[:200]]
    )
    if agreeing * len(frame) ** 2 > 0.2 * (sizes * (sizes - 1)).sum() or sizes.max() > max(
        10, len(frame) / 10
    ):
        repeats = counted(len(rows) - len(sizes), "duplicate row")
        return None, f"There are {repeats}, as is likely where columns have few values."
    twins = np.full(len(frame), -1)
    twins[rows] = codes
    return twins, duplicates_warning(twins, ids, y, "row")


def _chance_of_agreeing(column: pd.Series) -> float:
    counts = column.value_counts(dropna=False).to_numpy()
    return float((counts * (counts - 1)).sum() / (len(column) * (len(column) - 1)))


def duplicates_warning(twins: np.ndarray, ids: np.ndarray, y: np.ndarray, noun: str) -> str:
    rows = np.flatnonzero(twins >= 0)
    copies = pd.Series(y[rows]).groupby(twins[rows])
    first, second = ids[twins == twins[rows[0]]][:2]
    torn = int((copies.nunique() > 1).sum())
    example = f"ID {quoted(first)}" if first == second else f"IDs {quoted(first)} and {quoted(second)}"
    return (
        f"Found {counted(len(rows) - copies.ngroups, f'duplicate {noun}')}, as with {example}. "
        + f"In {counted(torn, 'set')} of copies the labels disagree. " * bool(torn)
        + "Copies stay on one side of every split."
    )
