import json

import nibabel
from click.testing import CliRunner

from mosvm_core.cli.main import main


def run(*arguments):
    result = CliRunner().invoke(main, [*map(str, arguments), "--json"])
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def test_datasets_lists_credit_licence_and_size():
    entries = {entry["name"]: entry for entry in run("datasets")["datasets"]}
    assert entries["digits"]["ready"] and entries["cni2019"]["size"] == "about 27 MB"
    assert "not a diagnosis" in CliRunner().invoke(main, ["datasets"]).stdout


def test_from_simulated_images_to_exported_maps_and_back(tmp_path):
    folder, maps = tmp_path / "images", tmp_path / "maps.nii.gz"
    run("simulate", folder, "--subjects", 30, "--volumes", 40)
    assert run("inspect", folder)["n_features"] == 90
    learned = run("atlas", folder, "--atlas", "learned", "--atlas-components", 7, "--maps", maps)
    assert (learned["n_maps"], learned["n_train"]) == (7, 18)
    reused = run("inspect", folder, "--atlas", maps)
    assert reused["n_features"] == 7 and "learned by mosvm" in reused["warnings"][0]
    compared = run("atlas", folder, "--method", "l2svm")
    assert [row["atlas"] for row in compared["atlases"]] == ["Learned", "atlas.nii.gz"]

    refused = CliRunner().invoke(main, ["atlas", str(folder), "--maps", str(maps)])
    assert refused.exit_code == 2 and "--atlas learned" in refused.stderr


def test_maps_from_real_runs_that_have_no_labels(tmp_path, real_data):
    maps = tmp_path / "maps.nii.gz"
    assert run("atlas", real_data / "haxby/runs_25mm", "--maps", maps, "--atlas-components", 5)["n_maps"] == 5
    assert nibabel.load(maps).shape == (
        *nibabel.load(real_data / "haxby/runs_25mm/brain_mask.nii.gz").shape,
        5,
    )


def test_a_classifier_on_a_learned_atlas_scores_a_new_scan_as_it_does_in_the_cohort(tmp_path):
    folder, study, model = tmp_path / "images", tmp_path / "a.mosvm", tmp_path / "a.model"
    run("simulate", folder, "--subjects", 30, "--volumes", 40)
    run("front", folder, "--atlas", "learned", "--smoothing", 14, "--points", 20, "--out", study)
    run("export", study, "--out", model)
    everyone = {
        row["id"].removeprefix("sub-"): row["score"] for row in run("predict", model, folder)["predictions"]
    }
    for options in ([], ["--smoothing", 14]):
        (alone,) = run("predict", model, folder / "sub-sim007_bold.nii.gz", *options)["predictions"]
        assert abs(alone["score"] - everyone["sim007"]) < 1e-6
