"""Region series as a Dataset."""

import numpy as np

from mosvm_core.datasets.dataset import Regions
from mosvm_core.datasets.joining import join_files
from mosvm_core.progress import silent


def series_dataset(people, series, spec, name, regions=None):
    n = series[0].shape[1]
    if regions is None:
        regions = Regions("", tuple(f"region {i + 1}" for i in range(n)))
        if n == 116:
            try:
                from mosvm_core.datasets.atlases import aal_regions
                regions = aal_regions()
            except ImportError:
                pass
    if n == 116:
        series = [s[:, :90] for s in series]
        regions = Regions(regions.atlas, regions.names[:90], None if regions.centres is None else regions.centres[:90])
    return people.dataset(name, "series", series, regions=regions)


def read_series_folder(root, paths, spec, progress=silent, labelled=True):
    paths = [p for p in paths if p.suffix == ".1D" or p.name.startswith("timeseries")]
    people, files = join_files(paths, root, spec, labelled)
    series = [np.loadtxt(f[0], delimiter="," if f[0].suffix == ".csv" else None) for f in files]
    if len({s.shape[1] for s in series}) > 1:
        series = [s.T for s in series]
    return series_dataset(people, series, spec, root.name)
