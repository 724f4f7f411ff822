"""A plan in words."""

import numpy as np

from mosvm_core.datasets import Dataset
from mosvm_core.evaluation.validation.plan import CHOICE, Plan
from mosvm_core.selection.procedure import RULES
from mosvm_core.selection.splits import stratified_folds
from mosvm_core.wording import counted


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
        words.append(
            "Every fold learns the features and the front afresh from its own training rows, then takes "
            f"its classifier by {RULES[plan.procedure.rule]}."
        )
    else:
        words.append("Every fold learns the features and settings afresh from its own training rows.")
    settings = plan.procedure.settings
    if not settings.rivals.tuned:
        words.append(settings.rivals.sentence)
    if len(dataset.predictors.columns):
        words.append(f"Extra predictors: {', '.join(map(str, dataset.predictors.columns))}.")
    if settings.features.regress_out:
        words.append(f"Regressed out inside each fold: {', '.join(settings.features.regress_out)}.")
    return " ".join(words)
