"""The bounds on what mosvm reads. Anything too large is refused before it fills the memory or the disk."""

from mosvm_core.errors import InputError

MAX_UPLOAD_BYTES = 1024**3
MAX_UNPACKED_BYTES = 4 * 1024**3
MAX_KEPT_BYTES = 20 * 1024**3  # all uploads together
MAX_FILE_BYTES = 1024**3  # one table or series file, once uncompressed
MAX_FILES = 100_000
MAX_ROWS = 1_000_000
MAX_COLUMNS = 100_000
MAX_CELLS = 100_000_000
MIN_VOLUMES = 10  # of one run


def size_in_words(n_bytes: int) -> str:
    return f"{n_bytes / 1024**3:.3g} GB" if n_bytes >= 1000 * 1024**2 else f"{n_bytes / 1024**2:.3g} MB"


def check_bytes(n_bytes: int, limit: int, what: str) -> None:
    if n_bytes > limit:
        raise InputError(f"{what} is larger than the limit of {size_in_words(limit)}. Use a part of it.")


def check_dropped(n_volumes: int) -> None:
    if n_volumes < 0:
        raise InputError(f"‹drop_volumes› must be 0 or more; got {n_volumes}.")


def check_shape(n_rows: int, n_columns: int) -> None:
    for count, limit, unit in (
        (n_rows, MAX_ROWS, "rows"),
        (n_columns, MAX_COLUMNS, "columns"),
        (n_rows * n_columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(f"it has {count:,} {unit}, and the limit is {limit:,}. Use a part of it.")
