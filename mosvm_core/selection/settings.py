"""Everything besides the data that decides a front."""

from dataclasses import dataclass, field, replace

from mosvm_core.features.settings import FeatureSettings

Fractions = tuple[float, float, float]
DEFAULT_FRACTIONS: Fractions = (0.6, 0.2, 0.2)


@dataclass(frozen=True)
class RivalSettings:
    """How the other methods learn."""

    tuned: bool  # otherwise each takes its paper's fixed settings
    class_weight: str | None
    sentence: str


_TUNED = RivalSettings(True, "balanced", "The rivals are class-weighted and tuned on held-out rows.")
_FIXED = RivalSettings(False, None, "The rivals have the papers' fixed settings.")


@dataclass(frozen=True)
class Settings:
    """How a data set is split, and how its front is computed.

    Parameters
    ----------
    seed : int, default=0
        Seeds every random step.
    fractions : (float, float, float), default=(0.6, 0.2, 0.2)
        The shares of the training, validation and test rows.
    features : FeatureSettings
        How samples become features.
    n_points : int, default=200
        The points on the front.
    max_norm : float, optional
        The cap on ‖w‖₁. By default the training rows set it.
    published : bool, default=False
        The papers' protocol: even rays, the best validation point, and fixed settings for the rivals.
        `as_published` sets their features too.

    Examples
    --------
    >>> Settings(seed=1).as_published().features.connectivity
    'pearson'
    """

    seed: int = 0
    fractions: Fractions = DEFAULT_FRACTIONS
    features: FeatureSettings = field(default_factory=FeatureSettings)
    n_points: int = 200
    max_norm: float | None = None
    published: bool = False

    @property
    def rivals(self) -> RivalSettings:
        return _FIXED if self.published else _TUNED

    def as_published(self, published: bool = True) -> "Settings":
        """Switch to the papers' protocol, features included, or back to the default one."""
        features = FeatureSettings.published() if published else FeatureSettings()
        kept = replace(
            features, regress_out=self.features.regress_out, atlas_components=self.features.atlas_components
        )
        return replace(self, published=published, features=kept, max_norm=None)
