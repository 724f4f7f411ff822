from .dataset import Dataset as Dataset
from .dataset import Exclusion as Exclusion
from .dataset import Regions as Regions
from .loading import load_dataset as load_dataset
from .spec import DataSpec as DataSpec
