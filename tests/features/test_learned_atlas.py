import errno
import shutil

import nibabel
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nilearn.image import clean_img
from nilearn.maskers import NiftiMapsMasker
from sklearn.base import clone
from sklearn.decomposition import sparse_encode

from benchmarks.planted import matched_correlations, plant_networks
from mosvm_core.datasets import DataSpec, load_dataset
from mosvm_core.datasets.catalog.simulated_images import write_simulated_images
from mosvm_core.datasets.images.cleaning import plan_run
from mosvm_core.datasets.images.scans import Scan
from mosvm_core.errors import InputError
from mosvm_core.features import FeatureSettings, LearnedAtlas, fit_features
from mosvm_core.features.dictionary import lasso_codes
from mosvm_core.features.learned_atlas import learn_atlas
from mosvm_core.progress import silent
from mosvm_core.storage import cache_folder


def scan_of(path, mask=None):
    return Scan((plan_run(path, DataSpec(""), mask),))


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    paths, _, truth = plant_networks(tmp_path_factory.mktemp("planted"), 8, (14, 16, 14), 120, 6)
    return [scan_of(path) for path in paths], truth


@pytest.mark.parametrize("n_components", [6, 20])
@pytest.mark.parametrize("seed", [0, 1])
def test_every_planted_network_is_recovered(planted, n_components, seed):
    scans, truth = planted
    assert matched_correlations(truth, learn_atlas(scans, n_components, seed).maps).min() >= 0.9


@given(st.integers(0, 1000), st.integers(2, 8), st.floats(0.01, 1))
def test_the_lasso_agrees_with_lars(seed, n_atoms, penalty):
    rng = np.random.default_rng(seed)
    atoms, data = rng.standard_normal((n_atoms, 40)) + 0.5, rng.standard_normal((5, 40))
    atoms /= np.linalg.norm(atoms, axis=1, keepdims=True)
    codes = lasso_codes(atoms @ atoms.T, atoms @ data.T, penalty, silent)
    np.testing.assert_allclose(codes.T, sparse_encode(data, atoms, alpha=penalty), atol=1e-3)


def test_series_of_a_new_subject_agree_with_nilearn_on_the_exported_maps(planted):
    scans, _ = planted
    transformer = clone(LearnedAtlas(6)).fit(scans[:7])
    image = nibabel.load(scans[7].runs[0].path)
    cleaned = clean_img(image, detrend=True, standardize="zscore_sample")
    expected = NiftiMapsMasker(transformer.atlas_.image(), standardize=None).fit_transform(cleaned)
    series = transformer.transform(scans[7:])[0]
    assert series.shape[1:] == transformer.get_feature_names_out().shape
    assert transformer.n_features_in_ == transformer.atlas_.mask.sum()
    # Not 1: the noise beyond the subject's 60 principal components is left out.
    assert np.corrcoef(series.T, expected.T).diagonal(6).min() > 0.95


def test_a_flipped_image_gives_the_same_series_and_a_misplaced_one_is_refused(planted, tmp_path):
    scans, _ = planted
    atlas, image = learn_atlas(scans, 6), nibabel.load(scans[0].runs[0].path)
    image.as_reoriented([[0, -1], [1, 1], [2, 1]]).to_filename(tmp_path / "flipped.nii")
    plain, flipped = atlas.series([scans[0], scan_of(tmp_path / "flipped.nii")])
    np.testing.assert_allclose(flipped, plain, atol=0.02 * plain.std())
    nibabel.Nifti1Image(image.dataobj, image.affine + 90 * np.eye(4, k=3)).to_filename(tmp_path / "far.nii")
    with pytest.raises(InputError, match="covers only 0%"):
        atlas.series([scan_of(tmp_path / "far.nii")])


def test_the_same_atlas_comes_back_without_the_cache(planted):
    scans, _ = planted
    first = learn_atlas(scans[:3], 6)
    for name in ("scans", "learned-atlases"):
        shutil.rmtree(cache_folder(name))
    np.testing.assert_allclose(learn_atlas(scans[:3], 6).maps, first.maps, atol=1e-5)


def test_a_damaged_or_full_cache_costs_only_time(planted, monkeypatch):
    def full_disk(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    scans, _ = planted
    first = learn_atlas(scans[:3], 6)
    for path in cache_folder("learned-atlases").iterdir():
        path.write_bytes(path.read_bytes()[:100])
    monkeypatch.setattr("os.fsync", full_disk)
    np.testing.assert_allclose(learn_atlas(scans[:3], 6).maps, first.maps, atol=1e-5)


def test_held_out_subjects_do_not_shape_the_atlas(tmp_path):
    spec = DataSpec(str(write_simulated_images(tmp_path, 8, 40)), atlas="learned")
    settings, train = FeatureSettings(atlas_components=5), np.arange(6)
    before = fit_features(load_dataset(spec), train, settings)
    image = nibabel.load(path := tmp_path / "sub-sim008_bold.nii.gz")
    nibabel.Nifti1Image(np.asarray(image.dataobj)[::-1], image.affine).to_filename(path)
    shutil.rmtree(cache_folder("learned-atlases"))
    dataset = load_dataset(spec)
    np.testing.assert_allclose(
        fit_features(dataset, train, settings).encoder.atlas.maps, before.encoder.atlas.maps
    )
    assert before.series(dataset, np.array([7]))[0].shape == (40, 5)


def test_impossible_sizes_are_refused(planted, tmp_path):
    with pytest.raises(InputError, match="2 to 60 components"):
        learn_atlas(planted[0], 61)
    paths, _, _ = plant_networks(tmp_path, 1, (8, 8, 8), 12, 2)
    with pytest.raises(InputError, match="only 10 independent patterns"):
        learn_atlas([scan_of(paths[0])], 20)


def test_halves_of_the_real_haxby_runs_give_like_maps(real_data, tmp_path):
    (table := tmp_path / "runs.csv").write_text(
        "id,label\n" + "".join(f"run{n:02},{n % 2}\n" for n in range(1, 13))
    )
    scans = load_dataset(DataSpec(str(real_data / "haxby" / "runs_25mm"), str(table))).samples
    odd, even = (learn_atlas(scans[first::2], 5) for first in (0, 1))
    assert len(scans) == 12 and odd.series(scans)[1].shape == (121, 5)
    rng = np.random.default_rng(0)
    chance = [matched_correlations(odd.maps, rng.permutation(even.maps, axis=1)).mean() for _ in range(100)]
    assert matched_correlations(odd.maps, even.maps).mean() > 2 * max(chance)
