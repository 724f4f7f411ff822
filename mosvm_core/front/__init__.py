"""The three-objective SVM's linear programme, NBI, and the certificate."""

from typing import TYPE_CHECKING

from mosvm_core.lazy import lazy_exports

if TYPE_CHECKING:
    from mosvm_core.front.curve import two_objective_front as two_objective_front
    from mosvm_core.front.nbi import compute_front as compute_front
    from mosvm_core.front.nbi import refine_front as refine_front
    from mosvm_core.front.record import Front as Front
    from mosvm_core.front.threads import one_core as one_core
    from mosvm_core.front.weighted import solve_weighted as solve_weighted

__getattr__, __all__ = lazy_exports(
    __name__,
    {
        "curve": ["two_objective_front"],
        "nbi": ["compute_front", "refine_front"],
        "record": ["Front"],
        "threads": ["one_core"],
        "weighted": ["solve_weighted"],
    },
)
