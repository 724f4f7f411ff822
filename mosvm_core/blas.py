"""Linear algebra on one thread, where more would be slower or would change the result."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

from threadpoolctl import ThreadpoolController

_lock = Lock()
_limit = ExitStack()
_n_users = 0


@cache  # finding the libraries takes longer than a small front
def _controller() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (it has a BLAS of its own, and only a loaded one can be limited)

    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS sums in another order on more threads, and the last bit of a sum can move the next ray.

    Its threads also spin while they wait for each other, which an eigendecomposition makes them do for each
    column. When one loses its core, to another program or to the idle pool of NumPy's or SciPy's own BLAS,
    the work is up to twenty times slower than on one thread.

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
