"""Mangasarian's family of fast SVMs. Each has a solver of its own, under one thin estimator."""

from mosvm_core.models.proximal.estimators import LPSVM, NSVM, PSVM, SSVM

__all__ = ["LPSVM", "NSVM", "PSVM", "SSVM"]
