"""From a Dataset to the matrix that a classifier sees."""

from typing import TYPE_CHECKING

from mosvm_core.lazy import lazy_exports

if TYPE_CHECKING:
    from mosvm_core.features.atlas_transformer import LearnedAtlas as LearnedAtlas
    from mosvm_core.features.connections import connectivity_matrices as connectivity_matrices
    from mosvm_core.features.connectivity_transformer import Connectivity as Connectivity
    from mosvm_core.features.encoder import Encoder as Encoder
    from mosvm_core.features.learned_atlas import AtlasMaps as AtlasMaps
    from mosvm_core.features.learned_atlas import learn_atlas as learn_atlas
    from mosvm_core.features.pipeline import Features as Features
    from mosvm_core.features.pipeline import fit_features as fit_features
    from mosvm_core.features.settings import CONNECTIVITY_KINDS as CONNECTIVITY_KINDS
    from mosvm_core.features.settings import FeatureSettings as FeatureSettings
    from mosvm_core.features.table import TableEncoder as TableEncoder
    from mosvm_core.features.table import fit_table_encoder as fit_table_encoder

__getattr__, __all__ = lazy_exports(
    __name__,
    {
        "atlas_transformer": ["LearnedAtlas"],
        "connectivity_transformer": ["Connectivity"],
        "connections": ["connectivity_matrices"],
        "encoder": ["Encoder"],
        "learned_atlas": ["AtlasMaps", "learn_atlas"],
        "pipeline": ["Features", "fit_features"],
        "settings": ["CONNECTIVITY_KINDS", "FeatureSettings"],
        "table": ["TableEncoder", "fit_table_encoder"],
    },
)
