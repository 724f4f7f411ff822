"""How many cores a front may use. The result is the same on any number."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache
from threading import Lock

from threadpoolctl import ThreadpoolController

ONE_CORE = ContextVar("one_core", default=False)

_controller = cache(ThreadpoolController)  # finding the libraries takes longer than a small front
_lock = Lock()
_limit = ExitStack()
_n_users = 0


@contextmanager
def one_core() -> Iterator[None]:
    """Compute fronts in the caller's thread alone, for callers that already run one task a core."""
    token = ONE_CORE.set(True)
    try:
        yield
    finally:
        ONE_CORE.reset(token)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS sums in another order on more threads, and the last bit of a sum can move the next ray.

    The limit holds for the whole process, so the last of several concurrent users lifts it.
    """
    global _n_users
    with _lock:
        if not _n_users:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _n_users += 1
    try:
        yield
    finally:
        with _lock:
            _n_users -= 1
            if not _n_users:
                _limit.close()
