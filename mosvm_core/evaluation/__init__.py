"""Comparison, nested validation and permutations."""

from typing import TYPE_CHECKING

from mosvm_core.lazy import lazy_exports

if TYPE_CHECKING:
    from mosvm_core.evaluation.plan import Plan as Plan
    from mosvm_core.evaluation.validating import validate as validate
    from mosvm_core.evaluation.validation import Validation as Validation

__getattr__, __all__ = lazy_exports(
    __name__, {"plan": ["Plan"], "validating": ["validate"], "validation": ["Validation"]}
)
