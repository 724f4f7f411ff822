import json

import pytest
from click.testing import CliRunner

from mosvm_core.cli.main import main
from mosvm_core.study import load_study


def compare(*arguments):
    return CliRunner().invoke(main, ["compare", *map(str, arguments), "--points", "20"])


def test_json_has_the_choice_the_covariates_and_the_named_rivals():
    result = json.loads(compare("simulated-adhd", "--methods", "psvm, majority", "--json").stdout)
    assert set(result["methods"]) == {"tsvm", "covariates", "psvm", "majority"}
    assert (result["rows"], result["looks"], result["simulated"]) == ("test", 1, True)
    for figures in result["methods"].values():
        assert {"accuracy", "auc", "seconds"} <= set(figures)
        assert figures["g_mean"] == pytest.approx((figures["sensitivity"] * figures["specificity"]) ** 0.5)
    assert result["methods"]["majority"]["verdict"] == "worse"


def test_the_look_is_saved_once_and_earlier_rivals_are_kept(tmp_path):
    path = tmp_path / "study.mosvm"
    compare("breast-cancer", "--methods", "psvm", "--out", path)
    printed = compare(path, "--methods", "elm").stdout
    assert "Extreme learning machine" in printed
    assert "PSVM" not in printed
    study = load_study(path)
    assert [entry.method for entry in study.comparison.scored] == ["tsvm", "psvm", "elm"]
    assert [look.where for look in study.looks] == ["Compare"]


def test_a_rival_that_does_not_apply_is_reported_beside_the_others():
    result = compare("breast-cancer", "--methods", "lstm,psvm", "--json")
    assert "time series" in json.loads(result.stdout)["left_out"]["lstm"]
    assert "LSTM has no result" in result.stderr


@pytest.mark.parametrize(
    ("methods", "message"),
    [("forest", "no method named 'forest'"), (",", "at least one"), ("lstm", "no time series")],
)
def test_methods_that_cannot_run_are_refused(methods, message):
    result = compare("breast-cancer", "--methods", methods)
    assert result.exit_code == 2
    assert message in result.stderr


def test_a_need_sets_the_criterion():
    found = compare("breast-cancer", "--methods", "logistic,majority", "--min-sensitivity", 0.9, "--json")
    result = json.loads(found.stdout)
    own, rival, majority = (result["methods"][name] for name in ("tsvm", "logistic", "majority"))
    assert (result["criterion"]["metric"], majority["verdict"]) == ("specificity", "misses the need")
    assert rival["judged"]["value"] == rival["specificity"]
    assert rival["difference"]["value"] == pytest.approx(own["specificity"] - rival["specificity"])
    assert rival["auc_difference"]["value"] == pytest.approx(own["auc"] - rival["auc"])
