"""A plan in words."""

import numpy as np

from mosvm_core.datasets import Dataset
from mosvm_core.evaluation.comparison import CHOICE
from mosvm_core.evaluation.validation.plan import Plan
from mosvm_core.selection.splits import stratified_folds
from mosvm_core.wording import counted

_RULES = {
    "recommended": "the recommended rule",
    "validation": "the point with the best validation g-mean",
    "needs": "the rule that meets your stated needs",
    "place": "the point at the same place on the front as the one you picked",
}


def describe(dataset: Dataset, plan: Plan) -> str:
    """Which folds are used, and which rule is repeated in them."""
    n_folds = len(stratified_folds(dataset, np.arange(len(dataset)), plan.folds, plan.seed))
    folds = {
        "nested": f"Nested cross-validation, {n_folds} folds × {counted(plan.n_repeats, 'repeat')}",
        "splits": f"{counted(plan.n_repeats, 'random 6:2:2 split')}",
        "sites": "Each site left out in turn",
    }[plan.protocol]
    words = [folds + (", with groups kept whole." if dataset.groups is not None else ".")]
    if CHOICE in plan.methods:
        best = plan.published and plan.rule.kind == "recommended"
        words.append(
            "Every fold learns the features and the front afresh from its own training rows, then takes "
            f"its classifier by {_RULES['validation' if best else plan.rule.kind]}."
        )
    else:
        words.append("Every fold learns the features and settings afresh from its own training rows.")
    if plan.published:
        words.append("The methods have their published settings.")
    if len(dataset.predictors.columns):
        words.append(f"Extra predictors: {', '.join(map(str, dataset.predictors.columns))}.")
    if plan.features.regress_out:
        words.append(f"Regressed out inside each fold: {', '.join(plan.features.regress_out)}.")
    return " ".join(words)
