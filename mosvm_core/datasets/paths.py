"""Which of a DataSpec's fields name files on this machine."""

from mosvm_core.datasets.catalog import entries as catalog
from mosvm_core.datasets.files.folders import user_path
from mosvm_core.datasets.spec import DataSpec


def paths_of(spec: DataSpec) -> dict[str, str]:
    """Field names with their paths. Names from the catalog, and of atlases, are not paths."""
    paths = {
        "source": None if catalog.is_entry(spec.source) else spec.source,
        "participants": spec.participants,
        "atlas": spec.atlas if spec.atlas and ".nii" in user_path(spec.atlas).name.lower() else None,
        "mask": spec.mask,
    }
    return {field: path for field, path in paths.items() if path}
