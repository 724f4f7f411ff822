import nibabel
import numpy as np
import pytest

from mosvm_core.datasets import DataSpec
from mosvm_core.datasets.catalog.simulated_images import write_simulated_images
from mosvm_core.errors import InputError
from mosvm_core.evaluation.atlases import compare_atlases
from mosvm_core.models.registry import METHODS
from mosvm_core.progress import silent
from mosvm_core.statistics.metrics import measure
from mosvm_core.study.workflow import start_study


@pytest.fixture
def folder(tmp_path):
    return write_simulated_images(tmp_path / "images", 30, 40)


def test_each_atlas_is_scored_on_the_studys_own_split(folder):
    study, problem = start_study(str(folder))
    own = str(folder / "atlas.nii.gz")
    comparison = compare_atlases(study.data, problem, ["learned", own, "absent.nii"], "l2svm")
    assert [(trial.atlas, trial.n_regions) for trial in comparison.trials] == [
        ("Learned", 20),
        ("atlas.nii.gz", 90),
    ]
    scores = METHODS["l2svm"].fit(problem, silent).score(problem.validation)
    assert comparison.trials[1].metrics == measure(problem.y[problem.validation], scores)
    assert "does not exist" in comparison.skipped["absent.nii"]


def test_a_subject_that_one_atlas_loses_is_out_of_all(folder):
    study, problem = start_study(DataSpec(str(folder), atlas="learned"))
    image = nibabel.load(path := folder / f"sub-{problem.dataset.ids[problem.train[0]]}_bold.nii.gz")
    volumes = np.asarray(image.dataobj)
    volumes[:, 6:] = 0
    nibabel.Nifti1Image(volumes, image.affine).to_filename(path)
    comparison = compare_atlases(study.data, problem, ["learned", str(folder / "atlas.nii.gz")], "majority")
    assert (comparison.n_train, comparison.n_validation) == (len(problem.train) - 1, len(problem.validation))


def test_series_have_no_other_atlas():
    study, problem = start_study("simulated-adhd")
    with pytest.raises(InputError, match="only on NIfTI"):
        compare_atlases(study.data, problem, ["learned"])
