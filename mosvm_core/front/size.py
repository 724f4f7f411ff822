"""How large a training matrix may be. It imports nothing heavy, so that a command can refuse at once."""

from mosvm_core.errors import InputError

MAX_CELLS = 10_000_000
MAX_LONG_SIDE = 200_000
MAX_SHORT_SIDE = 2_000  # the simplex basis is a dense square of up to this side


def require_size(n_rows: int, n_columns: int) -> None:
    """Refuse a training matrix that is too large for the solver.

    Parameters
    ----------
    n_rows, n_columns : int
        The matrix's shape.

    Raises
    ------
    InputError
        If it is past a limit. The message states the limits.

    Examples
    --------
    >>> require_size(30_000, 300)
    """
    short, long = sorted((n_rows, n_columns))
    if short * long > MAX_CELLS or short > MAX_SHORT_SIDE or long > MAX_LONG_SIDE:
        raise InputError(
            f"The training matrix is {n_rows:,} × {n_columns:,}. The limit is {MAX_CELLS:,} values, with at "
            f"most {MAX_SHORT_SIDE:,} on the shorter side and {MAX_LONG_SIDE:,} on the longer. "
            "Use fewer rows, or fewer features (with PCA, say)."
        )
