"""Files and the catalog, read into a Dataset."""

from typing import TYPE_CHECKING

from mosvm_core.lazy import lazy_exports

if TYPE_CHECKING:
    from mosvm_core.datasets.dataset import Dataset as Dataset
    from mosvm_core.datasets.dataset import Exclusion as Exclusion
    from mosvm_core.datasets.dataset import Regions as Regions
    from mosvm_core.datasets.loading import load_dataset as load_dataset
    from mosvm_core.datasets.spec import DataSpec as DataSpec

__getattr__, __all__ = lazy_exports(
    __name__,
    {"dataset": ["Dataset", "Exclusion", "Regions"], "loading": ["load_dataset"], "spec": ["DataSpec"]},
)
