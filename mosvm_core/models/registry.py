"""Every method that Compare and Validate offer. A new one is a file with a `Method`, and an entry here."""

from collections.abc import Iterable

from mosvm_core.errors import InputError
from mosvm_core.models import adaptive, baselines, covariates, elm, networks, proximal, sparse, tsvm
from mosvm_core.models.method import Method

# Rivals are fitted in this order, so the quick ones come first.
METHODS: dict[str, Method] = {
    method.name: method
    for method in (
        tsvm.METHOD,
        covariates.METHOD,
        baselines.MAJORITY,
        sparse.L1SVM,
        sparse.BSVM,
        baselines.L2SVM,
        elm.METHOD,
        *proximal.METHODS,
        baselines.SVM,
        baselines.SMOTE_SVM,
        baselines.ADABOOST,
        baselines.FOREST,
        adaptive.ADAPTIVE,
        adaptive.BAGGED,
        *networks.METHODS,
    )
}


def find_methods(names: Iterable[str]) -> tuple[Method, ...]:
    """The named methods, once each and in the order given."""
    wanted = list(dict.fromkeys(name.strip().lower() for name in names))
    if unknown := [name for name in wanted if name not in METHODS]:
        raise InputError(f"There is no method named {unknown[0]!r}. Choose from {', '.join(METHODS)}.")
    return tuple(METHODS[name] for name in wanted)
