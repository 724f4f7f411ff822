import threading
from dataclasses import replace

import pytest

from mosvm_core.datasets import DataSpec
from mosvm_core.selection.needs import MAX_MISS_COST, Needs
from mosvm_core.study import choose, decision, workflow
from mosvm_core.ui import server
from mosvm_core.ui.decide import relying, scoring
from mosvm_core.ui.decide.shared import STEP, STEPS
from tests.ui.tabs import Tab


class Page(Tab):
    def __init__(self, study):
        self.step = STEPS[0]
        super().__init__(study, "Decide")

    def run(self, widget=None):
        self.app.session_state[STEP] = self.step
        super().run(widget)

    def open(self, number):
        self.step = STEPS[number - 1]
        self.do()


def test_needs_choose_and_clearing_them_restores_the_default(cancer):
    page = Page(cancer[0])
    page.do(page.app.number_input("need_min_sensitivity").set_value(95.0))
    page.do(page.app.number_input("need_max_features").set_value(6))
    study = page.work.study
    assert study.needs == Needs(min_sensitivity=0.95, max_features=6)
    assert study.choice.reason in page.text and decision.features_used(study, study.choice) <= 6
    assert "finds at least 95% of cases" in page.text and not page.app.warning
    for key in ("need_min_sensitivity", "need_max_features"):
        page.do(page.app.number_input(key).set_value(None))
    assert page.work.study.choice == study.recommended


@pytest.mark.parametrize(
    "needs",
    [
        Needs(min_specificity=1, miss_cost=1 / MAX_MISS_COST, prevalence=0.001, max_features=1),
        Needs(min_sensitivity=1, miss_cost=MAX_MISS_COST, prevalence=0.999, max_features=10**12),
    ],
)
def test_no_need_that_a_command_can_state_locks_the_page(cancer, needs):
    page = Page(decision.state_needs(cancer[0], needs))
    assert page.app.number_input("need_prevalence").value == pytest.approx(100 * needs.prevalence)


def test_pins_and_the_commit_are_kept(cancer):
    page = Page(choose(cancer[0], 9))
    page.press("Pin")
    page.press("Take blend")
    page.press("Commit")
    study = page.work.study
    assert ([pin.title for pin in study.pins], study.commitment.where) == (["Point 9"], "Decide")
    page.open(2)
    assert page.app.metric[0].value == f"{study.commitment.test.sensitivity:.0%}"


@pytest.mark.parametrize("case", ["no weights", "no data"])
def test_every_step_opens(cancer, case):
    study = cancer[0]
    if case == "no data":
        page = Page(replace(study, data=DataSpec("moved-away.csv")))
    else:
        page = Page(choose(study, int(study.front.n_used.argmin())))
    for number in range(1, len(STEPS) + 1):
        page.open(number)
        assert ("saved results" if case == "no data" else "better than chance") in page.text
    assert "Score" in [button.label for button in page.app.button]


def test_checking_against_the_studys_own_labels_is_a_look(cancer, monkeypatch):
    for module in (server, scoring):
        monkeypatch.setattr(module, "may_read_folders", lambda: True)
    page = Page(cancer[0])
    page.open(5)
    page.press("Score")
    assert "Add the people" in page.text
    page.app.text_input("score_source").set_value("breast-cancer")
    page.press("Score")
    assert len(page.app.dataframe[0].value) == 569 and not page.work.study.looks
    n_cases = (page.app.dataframe[0].value["score"] > 0).sum()
    assert f"Called a case (malignant), by a score above 0: {n_cases} of 569" in page.text
    page.app.text_input("score_positive").set_value("malignant")
    page.press("Score")
    assert "no outside validation" in page.text and len(page.work.study.looks) == 1


@pytest.mark.parametrize(("part", "looks"), [("test", 1), ("train", 0)])
def test_test_rows_are_known_in_another_file(cancer, tmp_path, monkeypatch, part, looks):
    for module in (server, scoring):
        monkeypatch.setattr(module, "may_read_folders", lambda: True)
    study, problem = cancer
    table = problem.dataset.samples.assign(ill=problem.y.astype(int))
    table.iloc[getattr(study.split, part)[::-1]].to_csv(tmp_path / "outside.csv", index=False)
    page = Page(study)
    page.open(5)
    for name, value in (("source", str(tmp_path / "outside.csv")), ("label", "ill"), ("positive", "1")):
        page.app.text_input(f"score_{name}").set_value(value)
    page.press("Score")
    assert page.app.dataframe
    assert len(page.work.study.looks) == page.text.count("recorded as a look") == looks

    page.work.update(lambda now: choose(now, 3))
    page.open(5)
    assert "Score them again" in page.text and not page.app.dataframe


def test_the_report_waits_under_a_progress_bar_that_can_be_cancelled(cancer, monkeypatch):
    explain, release = relying.explain, threading.Event()
    monkeypatch.setattr(relying, "explain", lambda *given: release.wait(60) and explain(*given))
    page = Page(cancer[0])
    page.step = page.app.session_state[STEP] = STEPS[3]
    page.app.run()

    def waiting():
        return [button.proto.label for button in page.app.get("download_button") if button.proto.disabled]

    assert page.app.get("progress") and waiting() == ["Download the report"]
    page.work.cancel(relying.JOB)
    release.set()
    page.open(4)
    assert not waiting() and page.work.recall(relying.JOB, cancer[0].fingerprint) is None
    page.press("Check how stable")
    assert page.work.recall(relying.JOB, cancer[0].fingerprint).stability


def test_a_front_that_was_stopped_early_can_be_finished(cancer):
    study, problem = cancer
    coarse = []
    workflow.solve(*workflow.study_of(study.data, problem.dataset, study.settings), on_partial=coarse.append)
    page = Page(coarse[0])
    page.press("Finish the front")
    assert (len(page.work.study.front), page.work.study.choice) == (len(study.front), study.choice)
    assert "Finish the front" not in [button.label for button in page.app.button]
