"""Comparison, nested validation and permutations."""

from typing import TYPE_CHECKING

from mosvm_core.lazy import lazy_exports

if TYPE_CHECKING:
    from mosvm_core.evaluation.gathering import validate as validate
    from mosvm_core.evaluation.validation.plan import Plan as Plan
    from mosvm_core.evaluation.validation.record import Validation as Validation

__getattr__, __all__ = lazy_exports(
    __name__, {"validation.plan": ["Plan"], "gathering": ["validate"], "validation.record": ["Validation"]}
)
