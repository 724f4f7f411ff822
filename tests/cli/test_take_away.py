"""mosvm export, predict and report."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from mosvm_core.cli.main import main
from mosvm_core.study import load_study, reopen


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def table(cancer, tmp_path, monkeypatch):
    """clinic.csv and its study.mosvm, in the working folder."""
    monkeypatch.chdir(tmp_path)
    dataset = cancer[1].dataset
    frame = dataset.samples.iloc[:200, :6].assign(diagnosis=np.where(dataset.y[:200], "malignant", "benign"))
    frame.insert(0, "id", ["=1+1", *(f"p{row}" for row in range(199))])
    frame.to_csv("clinic.csv", index=False)
    made = run("front", "clinic.csv", "--positive", "malignant", "--points", 20, "--out", "study.mosvm")
    assert made.exit_code == 0, made.output
    return frame


def test_a_point_is_exported_without_the_data_and_keeps_its_scores(table, tmp_path):
    study = load_study("study.mosvm")
    expected = study.front.scores(reopen(study).matrix(np.arange(200)))[:, 9]
    (tmp_path / "clinic.csv").unlink()
    assert (
        json.loads(run("export", "study.mosvm", "--point", 9, "--out", "m", "--json").stdout)["test"] is None
    )
    table.drop(columns="diagnosis").to_csv("new.csv", index=False)
    printed = json.loads(run("predict", "m", "new.csv", "--json", "--out", "scores.csv").stdout)
    predictions = pd.DataFrame(printed["predictions"])
    np.testing.assert_allclose(predictions["score"], expected, rtol=0, atol=1e-9)
    assert predictions["label"].tolist() == np.where(expected > 0, "malignant", "benign").tolist()
    assert (predictions["id"][0], pd.read_csv("scores.csv")["id"][0]) == ("=1+1", "'=1+1")


def test_a_limit_prints_the_ladder_and_exports_a_classifier_of_those_columns(table):
    assert json.loads(run("front", "study.mosvm", "--json").stdout)["ladder"] is None
    printed = json.loads(run("front", "study.mosvm", "--max-features", 2, "--json").stdout)
    rungs, used = printed["ladder"], printed["choice"]["features"]
    assert [rung["size"] for rung in (*rungs[:2], rungs[-1])] == [1, 2, None] and rungs[1]["columns"] == used
    assert sum(rung["enough"] for rung in rungs) == 1
    assert "cannot be told from using all" in run("front", "study.mosvm").stdout
    run("export", "study.mosvm", "--out", "m")
    table[used].to_csv("new.csv", index=False)
    assert len(json.loads(run("predict", "m", "new.csv", "--json").stdout)["predictions"]) == len(table)


def test_labels_give_an_outside_validation(table):
    run("export", "study.mosvm", "--min-sensitivity", 0.9, "--out", "m")
    table[:90].to_csv("outside.csv", index=False)
    metrics = json.loads(run("predict", "m", "outside.csv", "--label", "diagnosis", "--json").stdout)[
        "metrics"
    ]
    assert metrics["found"] + metrics["missed"] == (table["diagnosis"][:90] == "malignant").sum()
    assert f"found {metrics['found']} of" in run("predict", "m", "outside.csv", "--label", "diagnosis").stdout


def test_a_report_needs_no_data_and_refuses_changed_data(table, tmp_path):
    def report(*options):
        return run("report", "study.mosvm", "--out", "r.html", "--json", *options)

    assert json.loads(report().stdout)["with_data"]
    table[1:].to_csv("clinic.csv", index=False)
    refused = report()
    assert refused.exit_code == 2 and "has changed" in refused.stderr and "--without-data" in refused.stderr
    assert not json.loads(report("--without-data").stdout)["with_data"]
    (tmp_path / "clinic.csv").unlink()
    assert "no longer at" in report().stderr
    assert "without its data" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_moved_data_is_found_beside_the_study_or_where_it_is_said_to_be(table, tmp_path):
    for folder in ("both", "data"):
        (tmp_path / folder).mkdir()
    for name in ("clinic.csv", "study.mosvm"):
        (tmp_path / name).rename(tmp_path / "both" / name)
    assert json.loads(run("report", "both/study.mosvm", "--out", "r.html", "--json").stdout)["with_data"]
    moved = (tmp_path / "both" / "clinic.csv").rename(tmp_path / "data" / "clinic.csv")
    refused = run("front", "both/study.mosvm")
    assert refused.exit_code == 2 and "--data-in" in refused.stderr
    assert run("front", "both/study.mosvm", "--data-in", "data").exit_code == 0
    assert load_study("both/study.mosvm").data.source == str(moved)


def test_bad_input_exits_2_with_its_cause(table):
    run("export", "study.mosvm", "--out", "m")
    table.drop(columns=table.columns[2]).to_csv("short.csv", index=False)
    for line, cause in {
        "export study.mosvm --point 999 --out m": "has points 0 to",
        "export study.mosvm --point best --out m": "a point's number",
        "export study.mosvm --min-sensitivity 80 --out m": "from 0 to 1",
        "export study.mosvm --out study.mosvm": "overwrite",
        "export study.mosvm --out nowhere/m": "Cannot write",
        "export clinic.csv --out m": "not a mosvm study",
        "predict study.mosvm clinic.csv": "is a mosvm study file",
        "predict m short.csv": table.columns[2],
        "predict m clinic.csv --out clinic.csv": "overwrite",
        "predict m simulated-adhd": "trained on a table",
        "front clinic.csv --data-in .": "not a study",
        "report absent.mosvm --out r.html": "does not exist",
    }.items():
        result = run(*line.split())
        assert (result.exit_code, cause in result.stderr) == (2, True), (line, result.stderr)
