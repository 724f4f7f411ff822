"""Whatever the bytes, a reader gives a sound Dataset or a refusal. MOSVM_FUZZ sets the files of each form."""

import io
import os
import random
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from mosvm_core.datasets import DataSpec, load_dataset
from mosvm_core.errors import InputError

TRIES = int(os.environ.get("MOSVM_FUZZ", 40))
VALUES = np.random.default_rng(0).normal(size=(14, 5)).round(2)
TABLE = pd.DataFrame(
    {"id": range(14), "age": VALUES[:, 0], "x": VALUES[:, 1], "site": ["a", "b c"] * 7, "dx": [0, 1] * 7}
)
SPLICES = [
    *'",;\t\n\r #.-0\0%é|',
    "\n\n",
    "NA",
    "inf",
    "1e999",
    "-999",
    "Total",
    "1,234",
    "dx",
    "id",
    "²",
    "9" * 30,
]


def saved(write):
    write(buffer := io.BytesIO())
    return buffer.getvalue()


def zipped(buffer):
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("folder/table.csv", TABLE.to_csv())


SOUND = {
    "table.csv": TABLE.to_csv(index=False).encode(),
    "table.txt": ("Title\n\n" + TABLE.to_csv(sep=";", decimal=",") + "Total;1\n").encode(),
    "table.xlsx": saved(TABLE.to_excel),
    "table.parquet": TABLE.to_parquet(),
    "table.zip": saved(zipped),
    "001.1D": saved(lambda file: np.savetxt(file, VALUES, "%.2f", header="1 2 3 4 5")),
    "timeseries_aal.csv": pd.DataFrame(VALUES).to_csv().encode(),
    "001.npy": saved(lambda file: np.save(file, VALUES)),
    "001.mat": saved(lambda file: savemat(file, {"ROISignals": VALUES}, do_compression=True)),
}


def spoilt(data, generator):
    for _ in range(generator.choice([1, 1, 2, 5, 20])):
        at = generator.randrange(min(len(data), generator.choice([40, 10**6])) + 1)
        splice = generator.choice(SPLICES).encode()
        data = generator.choice(
            [
                data[:at] + splice + data[at:],
                data[:at] + splice + data[at + len(splice) :],
                data[:at] + generator.randbytes(1) + data[at + 1 :],
                data[:at] + data[at + generator.randrange(30) :],
                data[:at] if generator.random() < 0.3 else data,
            ]
        )
    return data


@pytest.mark.parametrize("name", SOUND)
def test_spoilt_files_are_read_or_refused(tmp_path, name):
    outcomes = set()
    for seed in range(TRIES):
        (tmp_path / name).write_bytes(spoilt(SOUND[name], random.Random(seed)) if seed else SOUND[name])
        try:
            dataset = load_dataset(DataSpec(str(tmp_path / name)), labelled="table" in name and seed % 3 < 2)
        except InputError:
            outcomes.add("refused")
            continue
        outcomes.add("read")
        assert len(dataset.samples) == len(dataset.y) == len(dataset.ids) > 0
        if dataset.kind == "series":
            assert np.isfinite(dataset.samples[0]).all()
        elif dataset.labelled:
            assert 0 < dataset.y.sum() < len(dataset)
            assert not np.isinf(dataset.samples.select_dtypes(float)).to_numpy().any()
    assert outcomes == {"read", "refused"}
