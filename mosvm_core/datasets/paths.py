"""Which of a DataSpec's fields name files on this machine."""

from mosvm_core.datasets import catalog
from mosvm_core.datasets.spec import DataSpec

_ATLAS_NAMES = ("aal", "msdl", "smith", "learned")


def paths_of(spec: DataSpec) -> dict[str, str]:
    """Field names with their paths. Names from the catalog, and of atlases, are not paths."""
    paths = {
        "source": None if catalog.is_entry(spec.source) else spec.source,
        "participants": spec.participants,
        "atlas": None if (spec.atlas or "").lower() in _ATLAS_NAMES else spec.atlas,
        "mask": spec.mask,
    }
    return {field: path for field, path in paths.items() if path}
