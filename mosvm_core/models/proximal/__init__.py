"""Mangasarian's family of fast SVMs. Each has a solver of its own, under one thin estimator."""

from mosvm_core.models.proximal.estimators import LPSVM, METHODS, NSVM, PSVM, SSVM

__all__ = ["LPSVM", "METHODS", "NSVM", "PSVM", "SSVM"]
