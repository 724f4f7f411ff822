"""What could make a result look better than it is: give-away columns, codes for gaps, copied rows."""

import re

import numpy as np
import pandas as pd

from mosvm_core.datasets.dataset import Remarks
from mosvm_core.wording import counted, listed, quoted

_ROWS_A_CLASS = 2000  # enough to measure a share within about 1%
_MAX_LEVELS = 30  # a column with more values is judged as a measurement
_ROWS_A_LEVEL = 5  # with fewer, a table of counts mostly fits noise
# Evidence is in nats. Chance makes perfect columns in a small table, so a finding has to beat the best of all
# the columns by e^7, about 1,000 to 1; and by more where it is the best of many cuts or values too.
_MARGIN, _MARGIN_FOR_CUTS, _MARGIN_FOR_VALUES = 7, 3, 5
_STRAY_CONTROLS = 0.02  # a value is still the cases' own after a few slips in typing
_MANY_CASES = 0.3  # a value that fewer of them have is a rare sign, as real ones are
_RECODING = 0.85  # of the label's information; enough only for a column that is also named like a label
_FEWEST_TO_TELL = 25  # in a smaller class, an honest test may well agree with the label in every row
_LIKE_LABEL = re.compile(
    r"^class$|(?<![a-z])(?:diagnos(?!tic)|(?:dx|label|target|outcome|subtype)(?![a-z]))", re.IGNORECASE
)
SUSPICIOUS = 0.95  # a balanced accuracy that single measurements seldom reach
_SUSPICIOUS_IF_CLINICAL = 0.65  # enough to show that the name is no coincidence
# Scores that diagnoses are made from, and what follows from one. They mislead well short of SUSPICIOUS.
_CLINICAL = re.compile(
    r"(?<![a-z])(?:diagnos|medicat|treat|therap|symptom|severity|inattent|impulsiv|conners"
    r"|(?:dx|meds?|adhd|ados|adi|srs|scq|mmse|moca|cdr|panss|hamd|bdi|phq|ymrs|updrs)(?![a-z]))",
    re.IGNORECASE,
)
_SUSPECT_CODES = (-1, -9, -99, -99.9, -777, -888, -999.9, 99, 777, 888, 999, 999.9, 8888, 9999, 99999)
_FAR = 3  # times further from zero than any other value: 999 among ages, but not 99
_FAR_FROM_MINUS_ONE = 5  # a column that starts lower could be a scale that runs through zero
_FEWEST_OTHERS = 5  # values, to show a column's range
_BY_CHANCE = 0.2  # where chance explains this share of the equal pairs of rows, they are no copies
_MOST_COPIES = 10  # or one row in so many: a row as common as that is a pattern, and no one person
_SCREENED_COLUMNS = 8  # so few already tell most rows apart
_SAMPLED_ROWS, _SAMPLED_COLUMNS = 5000, 200  # bound the time; more would only confirm the chance
_NAMED_SUSPECTS = 8  # keeps the warning readable


def _as_matrix(frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The columns as floats, with categories numbered; and which columns hold categories."""
    is_category = np.array([dtype.kind != "f" for dtype in frame.dtypes])
    matrix = np.empty(frame.shape, order="F")
    matrix[:, ~is_category] = frame.loc[:, ~is_category].to_numpy(float)
    for place in np.flatnonzero(is_category):
        codes = pd.factorize(frame.iloc[:, place])[0]
        matrix[:, place] = np.where(codes < 0, np.nan, codes)
    return matrix, is_category


def find_give_aways(
    frame: pd.DataFrame, y: np.ndarray, suspicious: float = SUSPICIOUS
) -> tuple[list[str], dict[str, str]]:
    """The columns that restate the label; and others that part the classes implausibly well, with why."""
    generator = np.random.default_rng(0)
    rows = np.concatenate([generator.permutation(np.flatnonzero(side))[:_ROWS_A_CLASS] for side in (y, ~y)])
    (matrix, is_category), y, names = _as_matrix(frame.iloc[rows]), y[rows], list(frame.columns)
    chance = np.log(len(names)) + _MARGIN
    cuts, n_values = _best_cuts(matrix, y, chance)
    few = (n_values <= min(_MAX_LEVELS, len(y) // _ROWS_A_LEVEL)) | is_category
    gaps, clinical = np.isnan(matrix), [bool(_CLINICAL.search(name)) for name in names]
    information = _evidence(_level_counts(y, y))
    recodings: list[int] = []
    suspects = {}
    worth_a_look = few | gaps.any(axis=0) | (cuts >= np.where(clinical, 0, suspicious))
    for place in np.flatnonzero(worth_a_look).tolist():
        name = names[place]
        counts = _level_counts(matrix[:, place] if few[place] else gaps[:, place], y)
        shares = counts / counts.sum(axis=0)
        evidence = _evidence(counts)
        accuracy = shares.max(axis=1).sum() / 2 if evidence > chance + len(counts) else 0
        only_cases = counts[counts[:, 0] <= _STRAY_CONTROLS * counts[:, 1], 1].max(initial=0)
        exact = not counts.min(axis=1).any() and min(y.sum(), (~y).sum()) >= _FEWEST_TO_TELL
        # A graded score that parts the classes is a strong predictor, and no copy.
        copy = exact and (len(counts) == 2 or (is_category[place] and (counts > 0).sum(axis=0).min() == 1))
        if accuracy and (copy or (evidence >= _RECODING * information and _LIKE_LABEL.search(name))):
            recodings.append(place)
        elif (best := max(accuracy, 0 if is_category[place] else cuts[place])) >= suspicious:
            suspects[name] = f"alone reaches a balanced accuracy of {best:.0%}"
        elif (
            only_cases >= _MANY_CASES * y.sum()
            and -only_cases * np.log(y.mean()) > chance + _MARGIN_FOR_VALUES
        ):
            suspects[name] = "has a value that only cases have" if few[place] else "is filled in by class"
        elif clinical[place] and best >= _SUSPICIOUS_IF_CLINICAL:
            suspects[name] = f"is named like a symptom score or treatment and alone reaches {best:.0%}"
    for source in [place for place in recodings if few[place]]:
        recodings += _indicators_of(matrix, source, np.flatnonzero(n_values == 2))
    recoded = [names[place] for place in sorted(set(recodings))]
    return recoded, {name: why for name, why in suspects.items() if name not in recoded}


def _best_cuts(matrix: np.ndarray, y: np.ndarray, chance: float) -> tuple[np.ndarray, np.ndarray]:
    """Each column's balanced accuracy at its best threshold, gaps aside; and its number of values."""
    order = np.argsort(matrix, axis=0)
    ranked = np.take_along_axis(matrix, order, axis=0)
    filled = ~np.isnan(ranked)
    steps = ranked[1:] > ranked[:-1]
    cases, controls = np.cumsum(y[order] & filled, axis=0), np.cumsum(~y[order] & filled, axis=0)
    n_cases, n_controls = np.maximum(cases[-1], 1), np.maximum(controls[-1], 1)
    apart = (np.abs(cases / n_cases - controls / n_controls)[:-1] * steps).max(axis=0, initial=0)
    most_evidence = n_cases * np.log1p(n_controls / n_cases) + n_controls * np.log1p(n_cases / n_controls)
    enough = most_evidence > chance + _MARGIN_FOR_CUTS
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


def warn_of_suspects(suspects: dict[str, str], remarks: Remarks) -> None:
    reasons = [f"{quoted(name)} {why}" for name, why in suspects.items()]
    if len(reasons) > _NAMED_SUSPECTS:
        reasons[_NAMED_SUSPECTS:] = [f"and {len(reasons) - _NAMED_SUSPECTS:,} more"]
    if reasons:
        remarks.warnings.append(
            f"Check for columns that give the label away: {'; '.join(reasons)}. Leave out any that is known "
            "only after the diagnosis, or that the diagnosis was made from."
        )


def warn_of_codes(frame: pd.DataFrame, remarks: Remarks) -> None:
    """Point out a 999 or the like that stands far from the rest of its column."""
    numbers = frame.select_dtypes(float)
    matrix = numbers.to_numpy(float)
    ends = np.fmin.reduce(matrix, axis=0), np.fmax.reduce(matrix, axis=0)
    for code in _SUSPECT_CODES:
        places = np.flatnonzero(ends[code > 0] == code)
        if far := [numbers.columns[at] for at in places if _stands_far(code, matrix[:, at])]:
            remarks.warnings.append(
                f"{code} stands far from the other values of {listed(far)}, like a code for a missing "
                f"value. If it is one, use ‹missing={code}›."
            )


def _stands_far(code: float, column: np.ndarray) -> bool:
    rest = column[(column != code) & ~np.isnan(column)]
    bound = _FAR_FROM_MINUS_ONE if code == -1 else code / _FAR
    return len(rest) >= _FEWEST_OTHERS and (rest.min() >= bound if code < 0 else rest.max() < bound)


def find_duplicates(
    frame: pd.DataFrame, ids: np.ndarray, y: np.ndarray, remarks: Remarks
) -> np.ndarray | None:
    """A code that copies of a row share, or None if rows agree only by chance."""
    rows = np.arange(len(frame))
    for columns in (frame.iloc[:, :_SCREENED_COLUMNS], frame):
        hashes = pd.util.hash_pandas_object(columns.iloc[rows], index=False)
        copied = hashes.duplicated(keep=False).to_numpy()
        rows, codes = rows[copied], pd.factorize(hashes[copied])[0]
        if not len(rows):
            return None
    sizes, sample = np.bincount(codes), frame.iloc[:_SAMPLED_ROWS, :_SAMPLED_COLUMNS]
    expected = np.prod([_chance_of_agreeing(column) for _, column in sample.items()]) * len(frame) ** 2
    is_pattern = sizes.max() > max(_MOST_COPIES, len(frame) / _MOST_COPIES)
    if is_pattern or expected > _BY_CHANCE * (sizes * (sizes - 1)).sum():
        repeats = counted(len(rows) - len(sizes), "duplicate row")
        remarks.notes.append(f"There are {repeats}, as is likely where columns have few values.")
        return None
    twins = np.full(len(frame), -1)
    twins[rows] = codes
    remarks.warnings.append(duplicates_warning(twins, ids, y, "row"))
    return twins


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
