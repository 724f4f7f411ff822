"""Everything besides the data that decides a front."""

from dataclasses import dataclass, field, replace

from mosvm_core.features.settings import FeatureSettings
from mosvm_core.selection.splits import DEFAULT_FRACTIONS, Fractions


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    fractions: Fractions = DEFAULT_FRACTIONS
    features: FeatureSettings = field(default_factory=FeatureSettings)
    n_points: int = 200
    max_norm: float | None = None  # None lets the training rows set the cap
    published: bool = False  # plain NBI, the best validation point, and the rivals' fixed settings

    def as_published(self, published: bool = True) -> "Settings":
        """Switch to the papers' protocol, features included, or back to the default one."""
        features = FeatureSettings.published() if published else FeatureSettings()
        kept = replace(
            features, regress_out=self.features.regress_out, atlas_components=self.features.atlas_components
        )
        return replace(self, published=published, features=kept, max_norm=None)
