"""What a clinic asks of a classifier."""

from dataclasses import dataclass, replace

from mosvm_core.errors import InputError
from mosvm_core.wording import counted

MAX_MISS_COST = 1000.0


@dataclass(frozen=True)
class Needs:
    """Each field is None where the user has stated nothing. Rates are shares of 1."""

    min_sensitivity: float | None = None
    min_specificity: float | None = None
    miss_cost: float | None = None  # how many false alarms are as bad as one missed case
    prevalence: float | None = None  # None: as common as in the data
    max_features: int | None = None

    def __post_init__(self) -> None:
        for name, value, low, high in (
            ("least sensitivity", self.min_sensitivity, 0, 1),
            ("least specificity", self.min_specificity, 0, 1),
            ("cost of a miss", self.miss_cost, 1 / MAX_MISS_COST, MAX_MISS_COST),
            ("prevalence", self.prevalence, 0.001, 0.999),
        ):
            if value is not None and not low <= value <= high:
                raise InputError(f"The {name} must be from {low:g} to {high:g}, and {value:g} was given.")
        if self.max_features is not None and self.max_features < 1:
            raise InputError(f"The most features must be 1 or more, and {self.max_features} was given.")

    @property
    def stated(self) -> bool:
        """Whether anything bears on the choice. Prevalence alone only changes how results read."""
        asked = (self.min_sensitivity, self.min_specificity, self.miss_cost, self.max_features)
        return any(value is not None for value in asked)

    def in_words(self) -> str:
        clauses = [
            self.min_sensitivity and f"a sensitivity of at least {100 * self.min_sensitivity:g}%",
            self.min_specificity and f"a specificity of at least {100 * self.min_specificity:g}%",
            self.miss_cost and f"a missed case to count as {self.miss_cost:g} false alarms",
            self.max_features and f"at most {counted(self.max_features, 'feature')}",
        ]
        return "; ".join(clause for clause in clauses if isinstance(clause, str))

    def bearing(self) -> "Needs":
        """Without a prevalence that only changes how results read."""
        return self if self.miss_cost else replace(self, prevalence=None)
