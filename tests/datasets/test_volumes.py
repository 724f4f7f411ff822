import shutil
from dataclasses import replace

import nibabel
import numpy as np
import pytest
from nilearn.maskers import NiftiMasker

from mosvm_core.datasets import DataSpec, load_dataset
from mosvm_core.errors import InputError


@pytest.fixture
def folder(tmp_path):
    values = 100 + np.random.default_rng(0).standard_normal((3, 3, 2, 48))
    nibabel.Nifti1Image(values, np.eye(4)).to_filename(tmp_path / "bold.nii")
    return tmp_path


def labels(folder, header, row, count=48):
    (folder / "labels.txt").write_text("\n".join([header, *map(row, range(count))]))
    return DataSpec(str(folder), positive=("a",))


def test_haxby_agrees_with_nilearn_and_is_grouped_by_run(real_data, tmp_path):
    haxby = real_data / "haxby"
    spec = DataSpec(str(haxby), positive=("face",), where=(("condition", ("face", "house")),))
    dataset = load_dataset(spec)
    conditions, runs = np.loadtxt(haxby / "attributes_literal.txt", str).T
    kept = np.isin(conditions, ["face", "house"])
    masker = NiftiMasker(
        haxby / "mask.nii.gz", runs=runs.astype(int), detrend=True, standardize="zscore_sample"
    )
    np.testing.assert_allclose(dataset.samples, masker.fit_transform(haxby / "bold.nii.gz")[kept], 0.01, 1e-3)
    assert (dataset.y == (conditions[kept] == "face")).all()
    assert (dataset.groups == runs[kept].astype(int)).all()

    table = shutil.copy(haxby / "attributes_literal.txt", tmp_path)
    assert (
        load_dataset(replace(spec, source=str(haxby / "bold.nii.gz"), participants=table)).digest
        == dataset.digest
    )


def test_initial_volumes_are_dropped_from_each_run(folder):
    spec = labels(folder, "labels chunks", lambda n: f"{'ab'[n % 2]} {n // 16}")
    dataset = load_dataset(replace(spec, drop_volumes=2))
    assert [out.id for out in dataset.excluded] == ["1", "2", "17", "18", "33", "34"]
    assert np.bincount(dataset.groups).tolist() == [14, 14, 14]
    np.testing.assert_allclose(dataset.samples.iloc[14:28].std(ddof=0), 1)


def test_labels_that_cannot_be_read_say_why(folder):
    (folder / "labels.csv").write_text('label,run\n"a,1\n' + "b,2\n" * 47)
    with pytest.raises(InputError, match=r"labels\.csv: row 2 has a quotation mark"):
        load_dataset(folder)


def test_a_volume_a_person_is_left_as_it_is(folder):
    dataset = load_dataset(labels(folder, "subject,label", lambda n: f"s{n},{'ab'[n % 2]}"))
    assert dataset.groups is None and dataset.ids[5] == "s5"
    assert dataset.samples["voxel 2,1,0"][5] == nibabel.load(folder / "bold.nii").dataobj[2, 1, 0, 5]


@pytest.mark.parametrize(
    ("header", "row", "count", "message"),
    [
        ("label,run", lambda n: f"{'ab'[n % 2]},{n // 16}", 47, "48 volumes.*47 rows"),
        ("label,onset", lambda n: f"{'ab'[n % 2]},{n * 2.5}", 48, "whole runs must be held out"),
        ("label,run", lambda n: f"{'ab'[n // 12 % 2]},{n // 12}", 48, "one condition only"),
    ],
)
def test_labels_that_would_mislead_are_refused(folder, header, row, count, message):
    with pytest.raises(InputError, match=message):
        load_dataset(labels(folder, header, row, count))
