"""The one way in: from a DataSpec to a Dataset."""

from pathlib import Path

from mosvm_core.datasets.dataset import Dataset
from mosvm_core.datasets.spec import DataSpec
from mosvm_core.errors import InputError
from mosvm_core.progress import Progress, silent


def load_dataset(spec: DataSpec | str, progress: Progress = silent, *, labelled: bool = True) -> Dataset:
    spec = spec if isinstance(spec, DataSpec) else DataSpec(str(spec))
    path = Path(spec.source)
    if not path.exists():
        from mosvm_core.datasets import catalog

        return catalog.load_entry(spec, progress)
    paths = [p for p in path.rglob("*") if p.is_file()] if path.is_dir() else [path]
    if any(p.name.endswith((".nii", ".nii.gz")) for p in paths):
        from mosvm_core.datasets.images import load_images

        return load_images(path, spec, progress, labelled=labelled)
    if path.is_dir():
        from mosvm_core.datasets.series import read_series_folder

        return read_series_folder(path, paths, spec, progress, labelled)
    from mosvm_core.datasets.tables import read_table
    from mosvm_core.datasets.tabular import table_dataset

    return table_dataset(read_table(path, spec).frame, spec, path.stem, labelled=labelled)
