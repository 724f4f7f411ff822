"""No command overwrites a file unasked, and the commands that show what is kept."""

import json
import os
import shutil
import stat
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from mosvm_core.cli.main import main
from mosvm_core.datasets import DataSpec
from mosvm_core.study import load_study, save_study, solve, start_study
from mosvm_core.study.saving.shelf import new_token, token_path
from mosvm_core.study.validations import judges_choice

WRITERS = {
    "study.mosvm": "front v.csv --points 5",
    "model": "export study.mosvm",
    "report.html": "report study.mosvm --without-data",
    "scores.csv": "predict model v.csv",
}


def run(line):
    return CliRunner().invoke(main, line.split(), catch_exceptions=False)


@pytest.fixture(scope="module")
def made(cancer, tmp_path_factory):
    dataset, folder = cancer[1].dataset, tmp_path_factory.mktemp("made")
    table = dataset.samples.iloc[:150, :3].assign(label=dataset.y[:150].astype(int))
    table.assign(age=np.arange(150) % 9 + 20, leak=table.label).to_csv(folder / "v.csv", index=False)
    table.assign(age=30).to_csv(folder / "other.csv", index=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for name, line in WRITERS.items():
            assert run(f"{line} --out {name}").exit_code == 0
    return folder


@pytest.fixture(autouse=True)
def here(made, tmp_path, monkeypatch):
    """Each test has the files as they were made."""
    shutil.copytree(made, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(made)
    yield
    monkeypatch.chdir(tmp_path)
    shutil.rmtree(made)
    shutil.copytree(tmp_path, made)


@pytest.mark.parametrize("own", WRITERS)
def test_a_command_replaces_only_its_own_kind_of_file(own):
    for name in {*WRITERS, "other.csv", "v.csv"} - {own}:
        before = Path(name).read_bytes()
        assert run(f"{WRITERS[own]} --out {name}").exit_code == 2, name
        assert Path(name).read_bytes() == before
    assert run(f"{WRITERS[own]} --out {own}").exit_code == 0
    assert "--force" in run(f"{WRITERS[own]} --out other.csv").stderr
    assert run(f"{WRITERS[own]} --out other.csv --force").exit_code == 0


@pytest.mark.parametrize("line", WRITERS.values())
def test_even_force_spares_the_data_under_any_name(line):
    before = Path("v.csv").read_bytes()
    os.symlink("v.csv", "soft")
    os.link("v.csv", "hard")
    for name in ("v.csv", "./soft", "hard"):
        assert "made from" in run(f"{line} --out {name} --force").stderr
    assert Path("v.csv").read_bytes() == before


def test_a_study_of_other_data_needs_force_and_keeps_its_looks():
    run("compare study.mosvm --methods majority")
    assert "other data" in run("front other.csv --points 5 --out study.mosvm").stderr
    assert run("front other.csv --points 5 --out study.mosvm --force").exit_code == 0
    study = load_study("study.mosvm")
    assert (Path(study.data.source).name, len(study.looks)) == ("other.csv", 1)


def test_a_study_is_private_keeps_its_mode_and_follows_a_link():
    assert stat.S_IMODE(os.stat("study.mosvm").st_mode) == 0o600
    os.chmod("study.mosvm", 0o640)
    os.symlink("study.mosvm", "link.mosvm")
    assert run("front link.mosvm --point 2").exit_code == 0
    assert Path("link.mosvm").is_symlink() and load_study("study.mosvm").choice.points == (2,)
    assert stat.S_IMODE(os.stat("study.mosvm").st_mode) == 0o640


@pytest.mark.parametrize("out", ["nowhere/a.mosvm", "other.csv", "v.csv/a.mosvm"])
@pytest.mark.parametrize("command", ["compare", "validate"])
def test_test_rows_stay_closed_if_the_look_could_not_be_saved(command, out):
    result = run(f"{command} study.mosvm --methods majority --out {out}")
    assert (result.exit_code, result.stdout) == (2, "")


def test_the_history_lists_earlier_results_and_brings_one_back():
    for options in ("--point 3", "--points 7", "--published", "--no-published"):
        assert run(f"front study.mosvm {options}").exit_code == 0
    lines = json.loads(run("history study.mosvm --json").stdout)["history"]
    assert [line["settings"] for line in lines] == [
        "5 points, seed 0",
        "as published, 7 points, seed 0",
        "7 points, seed 0",
    ]
    assert "Point 3 (now)" in run("history study.mosvm --restore 1").stdout
    assert load_study("study.mosvm").settings.n_points == 5


def test_studies_lists_the_dashboards_own(monkeypatch):
    monkeypatch.setenv("MOSVM_CACHE", "home")
    assert "none yet" in run("studies").stdout
    shutil.copy("study.mosvm", path := token_path(new_token()))
    assert [one["path"] for one in json.loads(run("studies --json").stdout)["studies"]] == [str(path)]


def test_every_command_gives_the_same_cautions():
    run("front v.csv --covariates leak,age --points 5 --out study.mosvm")
    lines = ["front study.mosvm", "export study.mosvm --out model", "report study.mosvm --out report.html"]
    results = [run(f"{line} --json") for line in [*lines, "predict model v.csv"]]
    first, *others = (json.loads(result.stdout)["cautions"] for result in results)
    assert any("leak" in caution for caution in first)
    assert others == [first] * 3
    assert all(first[0] in result.stderr for result in results)


def test_running_one_command_again_adds_nothing_to_the_history():
    for _ in range(3):
        run("front v.csv --points 5 --min-sensitivity 0.8 --out study.mosvm")
    assert len(load_study("study.mosvm").versions) == 1


def test_pca_never_drops_a_rule_on_columns_in_silence():
    run("front study.mosvm --max-features 2")
    assert "not applied" in run("front study.mosvm --pca").stderr
    run("front study.mosvm --no-pca --bar age")
    assert "Under PCA" in run("front study.mosvm --pca").stderr
    assert load_study("study.mosvm").features.unit == "columns"


def test_a_barred_column_is_not_asked_of_new_people():
    run("export study.mosvm --bar age --out model")
    pd.read_csv("v.csv").drop(columns="age").to_csv("without.csv", index=False)
    assert run("predict model without.csv").exit_code == 0


def test_a_command_finishes_a_front_that_was_cancelled():
    coarse = []
    solve(*start_study(DataSpec("v.csv")), on_partial=coarse.append)
    save_study(coarse[0], "coarse.mosvm")
    assert len(json.loads(run("front coarse.mosvm --json").stdout)["points"]) == 200


def test_a_need_from_format_1_is_validated_only_once_it_is_a_promise():
    shutil.copy(Path(__file__).parents[1] / "study" / "samples" / "study-v1.mosvm", "old.mosvm")
    assert judges_choice(load_study("old.mosvm"))
    for options, is_vouched_for in (("", False), ("--min-sensitivity 0.9", True)):
        run(f"validate old.mosvm --methods tsvm --folds 2 --repeats 1 --jobs 1 {options}")
        study = load_study("old.mosvm")
        assert judges_choice(study) == bool(study.choice.asked) == is_vouched_for
