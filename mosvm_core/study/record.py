"""A Study: all of a user's state, as one record."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from mosvm_core.datasets import Dataset, DataSpec, Exclusion
from mosvm_core.datasets.dataset import data_title
from mosvm_core.datasets.summary import class_titles
from mosvm_core.digest import digest
from mosvm_core.errors import InputError
from mosvm_core.evaluation.comparison import Comparison
from mosvm_core.evaluation.statistics.inference import count_people
from mosvm_core.evaluation.validation.record import Validation
from mosvm_core.features import Features
from mosvm_core.front import Front
from mosvm_core.selection.choice import Choice
from mosvm_core.selection.metrics import Metrics
from mosvm_core.selection.needs import Needs
from mosvm_core.selection.points import PointScores
from mosvm_core.selection.settings import Settings
from mosvm_core.selection.splits import PARTS, Fractions, Split
from mosvm_core.study.naming import class_names


@dataclass(frozen=True)
class DataSummary:
    """What was read, so that a study can speak of its data after the files have moved."""

    name: str
    digest: str
    kind: Literal["table", "series", "scans"]
    positive: str
    negative: str
    n_features: int
    counts: dict[str, tuple[int, int]]  # positive and negative rows in "train", "validation" and "test"
    covariates: tuple[str, ...]
    excluded: tuple[Exclusion, ...]
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    credit: str
    simulated: bool
    roster: str = ""  # a digest of the IDs and labels, which outlives changes to the other columns
    people: dict[str, tuple[int, int]] = field(default_factory=dict)  # as `counts`, with repeat visits as one

    @classmethod
    def of(cls, dataset: Dataset, split: Split) -> "DataSummary":
        return cls(
            name=dataset.name,
            digest=dataset.digest,
            kind=dataset.kind,
            positive=dataset.positive,
            negative=dataset.negative,
            n_features=dataset.n_features,
            counts=split.counts(dataset.y),
            covariates=tuple(dataset.covariates.columns),
            excluded=dataset.excluded,
            notes=dataset.notes,
            warnings=dataset.warnings,
            credit=dataset.credit,
            simulated=dataset.simulated,
            roster=digest(dataset.ids, dataset.y),
            people={part: count_people(dataset.y, dataset.groups, getattr(split, part)) for part in PARTS},
        )

    @property
    def title(self) -> str:
        return data_title(self.name, self.simulated)

    @property
    def classes(self) -> str:
        cases, controls = class_titles(self.positive, self.negative)
        return f"{cases}: {self.n_positive:,}; {controls}: {self.n_negative:,}"

    @property
    def marks(self) -> set[str]:
        """Data that shares any of these with another is of the same people."""
        return {self.digest, self.name, self.roster} - {""}

    def people_in(self, part: str) -> tuple[int, int]:
        return self.people.get(part, self.counts[part])

    @property
    def n_positive(self) -> int:
        return sum(positive for positive, _ in self.counts.values())

    @property
    def n_negative(self) -> int:
        return sum(negative for _, negative in self.counts.values())


@dataclass(frozen=True)
class Look:
    """One use of the test rows."""

    time: str  # ISO 8601, UTC
    where: str  # "Compare", "Decide" or "Validate"
    what: str  # the choice that was scored, or the procedure that was validated
    data: str  # the data set's name
    digest: str  # and its digest
    seed: int
    fractions: Fractions
    test: Metrics | None = None  # None for a validation, which scores every row
    classifier: str = ""  # `Study.classifier` at a commit
    roster: str = ""  # `DataSummary.roster`


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """The fields from `features` to `solve_seconds` are filled together, by `workflow.solve`."""

    data: DataSpec
    settings: Settings
    summary: DataSummary
    split: Split
    features: Features | None = None
    front: Front | None = None
    points: tuple[PointScores, ...] = ()
    best: Choice | None = None  # the single point with the best validation g-mean
    recommended: Choice | None = None
    recommended_scores: PointScores | None = None  # kept, since a blend has no entry in `points`
    recommended_objectives: tuple[float, ...] = ()
    choice: Choice | None = None
    solve_seconds: float = 0.0  # for the front and the recommendation, without the features
    needs: Needs = field(default_factory=Needs)
    pins: tuple[Choice, ...] = ()
    comparison: Comparison | None = None
    validation: Validation | None = None
    looks: tuple[Look, ...] = ()  # never dropped, whatever else changes

    @property
    def solved(self) -> tuple[Features, Front, Choice]:
        """The features, front and choice, for code that runs only once they exist."""
        if self.features is None or self.front is None or self.choice is None:
            raise InputError(
                "This study has no front yet. Compute one on the Front page, or with `mosvm front`."
            )
        return self.features, self.front, self.choice

    @property
    def class_names(self) -> tuple[str, str]:
        return class_names(self.summary.positive, self.summary.negative, self.data.label)

    @property
    def stopped_early(self) -> bool:
        """Whether the front is a coarse one, kept when its computation was cancelled."""
        return self.front is not None and self.recommended_scores is None

    def scores_of(self, choice: Choice) -> PointScores:
        """The figures of a point, or of the recommended blend."""
        if not choice.is_blend:
            return self.points[choice.points[0]]
        if choice != self.recommended or self.recommended_scores is None:
            raise InputError(
                "The study has no figures for this blend. Choose a point, or the recommended blend."
            )
        return self.recommended_scores

    @cached_property
    def classifier(self) -> str:
        """Identifies the chosen classifier together with the rows that it would be tested on."""
        _, front, choice = self.solved
        points = list(choice.points)  # stored numbers only: a blend's sum could round otherwise elsewhere
        rule = [float(number) for number in (*choice.shares, choice.threshold)]
        return digest(self.summary.digest, self.split.test, front.coef[points], front.intercept[points], rule)

    @property
    def commitment(self) -> Look | None:
        """The look that opened the test rows for the present choice, if there was one."""
        if self.choice is None:
            return None
        return next((look for look in self.looks if look.classifier == self.classifier), None)

    @property
    def own_looks(self) -> tuple[Look, ...]:
        """The looks at these people, under any seed, split, settings, reading options or columns."""
        marks = self.summary.marks
        return tuple(look for look in self.looks if marks & {look.digest, look.data, look.roster})

    @property
    def reused(self) -> bool:
        """Whether another look may have guided the committed choice. A later validation cannot have."""
        if (own := self.commitment) is None:
            return False
        earlier = self.looks[: self.looks.index(own)]
        return any(look is not own and (look.test or look in earlier) for look in self.own_looks)

    @property
    def reuse_warning(self) -> str:
        """Empty unless test figures come from rows that were seen more than once."""
        if not self.reused:
            return ""
        return (
            f"These people's test rows have been seen {len(self.own_looks)} times. A choice made after a "
            "look has learned from it, so these figures are optimistic too."
        )
