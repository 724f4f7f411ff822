from .connections import connectivity_matrices as connectivity_matrices
from .pipeline import Features as Features
from .pipeline import fit_features as fit_features
from .pipeline import training_shape as training_shape
from .settings import FeatureSettings as FeatureSettings
from .table import fit_table_encoder as fit_table_encoder
from .transformers import Connectivity as Connectivity
from .transformers import LearnedAtlas as LearnedAtlas
