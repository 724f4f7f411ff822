"""The matrix in a MATLAB file. SciPy's reader can crash on a damaged one, so it runs in its own process."""

import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from joblib.externals.loky import ProcessPoolExecutor
from scipy.io.matlab import loadmat, whosmat

from mosvm_core.datasets import limits
from mosvm_core.errors import InputError
from mosvm_core.wording import listed

DPARSF_VARIABLE = "ROISignals"
_IDLE_SECONDS = 10
_one_at_a_time = threading.Lock()  # so that a crash is laid to the right file


def read_matrix(path: Path) -> tuple[str, np.ndarray]:
    """The variable is chosen by its description, so that nothing else in the file is unpacked."""
    matrices = {
        name: shape
        for name, shape, kind in _apart(whosmat, path)
        if kind.startswith(("double", "single", "int", "uint")) and sum(size > 1 for size in shape) == 2
    }
    if DPARSF_VARIABLE not in matrices and len(matrices) != 1:
        holds = f"several matrices: {listed(matrices)}" if matrices else "no matrix of numbers"
        raise InputError(f"it holds {holds}; save the series as {DPARSF_VARIABLE}")
    name = DPARSF_VARIABLE if DPARSF_VARIABLE in matrices else next(iter(matrices))
    limits.check_shape(*(size for size in matrices[name] if size > 1))
    return name, np.asarray(_apart(loadmat, path, variable_names=[name]).get(name))


@cache
def _worker() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, timeout=_IDLE_SECONDS, env={"PYTHONFAULTHANDLER": ""})


def _apart(read: Callable[..., Any], path: Path, **options: Any) -> Any:
    with _one_at_a_time:
        try:
            return _worker().submit(read, str(path.absolute()), **options).result()
        except NotImplementedError as error:
            raise InputError("it is in MATLAB's v7.3 format; save it with the option '-v7'") from error
        except Exception as error:  # only SciPy ran, and damage makes it raise errors of every kind
            if isinstance(error, BrokenExecutor):
                _worker.cache_clear()
            raise InputError("it is damaged, or is no MATLAB file") from error
