"""How samples become features."""

from dataclasses import dataclass

from mosvm_core.errors import InputError

CONNECTIVITY_KINDS = {
    "log": "Log-correlation",
    "tangent": "Tangent",
    "pearson": "Pearson correlation",
    "partial": "Partial correlation",
}


def check_connectivity(kind: str) -> None:
    if kind not in CONNECTIVITY_KINDS:
        raise InputError(f"Connectivity must be one of {', '.join(CONNECTIVITY_KINDS)}; got {kind!r}.")


@dataclass(frozen=True)
class FeatureSettings:
    connectivity: str = "log"  # a key of CONNECTIVITY_KINDS
    pca: bool | None = None  # None: for region series, and not for tables
    regress_out: tuple[str, ...] = ()  # columns of Dataset.covariates
    atlas_components: int = 20  # the size of an atlas that is learned from scans

    def __post_init__(self) -> None:
        check_connectivity(self.connectivity)
        if self.atlas_components < 2:
            raise InputError(f"A learned atlas needs at least 2 components; got {self.atlas_components}.")

    @classmethod
    def published(cls) -> "FeatureSettings":
        """The T-SVM paper's features: Pearson correlations, then PCA to one less than the training size."""
        return cls(connectivity="pearson")
