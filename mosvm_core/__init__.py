"""Choose a classifier on the Pareto front of the three-objective SVM."""

from typing import TYPE_CHECKING

from mosvm_core.lazy import lazy_exports

if TYPE_CHECKING:
    from mosvm_core.front import Front as Front
    from mosvm_core.front import compute_front as compute_front

__getattr__, __all__ = lazy_exports(__name__, {"front": ["Front", "compute_front"]})
