import threading
import time
from contextlib import contextmanager
from dataclasses import replace
from unittest.mock import patch

import pytest

from mosvm_core.datasets import DataSpec
from mosvm_core.study import Settings, load_study, workflow
from mosvm_core.study.saving.shelf import new_token, token_path
from mosvm_core.ui import server
from mosvm_core.ui.state import keeper, workspace
from mosvm_core.ui.state.workspace import FRONT, Workspace, workspace_for


@pytest.fixture
def work(cancer):
    work = Workspace(new_token())
    work.keeper.study, work.problem = cancer
    return work


def commit(work):
    work.update(lambda study: workflow.commit(study, work.problem, "Decide"))


@pytest.fixture
def endless_solver(monkeypatch, cancer):
    """Shows a coarse front, then never finishes."""
    shown = threading.Event()

    def solve(study, problem, progress, on_partial):
        on_partial(replace(cancer[0], procedure=study.procedure))
        shown.set()
        while True:
            progress(0.5, "")
            time.sleep(0.01)

    monkeypatch.setattr(workflow, "solve", solve)
    return shown


def test_cancel_keeps_the_last_finished_front(work, cancer, endless_solver):
    job = work.solve(Settings(n_points=500))
    assert endless_solver.wait(60)
    work.cancel(FRONT)
    assert job.wait(60)
    assert work.study is cancer[0]


def test_cancel_keeps_a_coarse_front_where_there_is_no_other(work, cancer, endless_solver):
    assert work.resplit(Settings(seed=3)).wait(60)
    assert work.study.front is None
    work.solve()
    assert endless_solver.wait(60)
    work.cancel(FRONT)
    assert work.study.front is cancer[0].front


def test_a_result_for_the_old_data_never_reaches_the_new(work):
    release = threading.Event()

    def late(job):
        release.wait()
        work.update(lambda study: replace(study, name="late"), job)

    job = work.start("compare", "Late", late)
    assert work.load(DataSpec("digits")).wait(60)
    release.set()
    assert job.wait(60) and job.cancelled
    assert (work.study.data.source, work.study.name) == ("digits", "")


def test_unreadable_data_leaves_the_study(work, cancer):
    job = work.load(DataSpec("no-such-file.csv"))
    assert job.wait(60) and job.error
    assert work.study is cancer[0]


def test_a_look_is_on_disk_at_once_and_survives_opening_an_older_study(work, cancer):
    commit(work)
    assert len(Workspace(work.token).study.looks) == 1
    work.open(cancer[0])
    assert len(work.study.looks) == 1


@contextmanager
def full_disk():
    with patch("os.fsync", side_effect=OSError(28, "No space left on device")):
        yield
        keeper._saver.submit(int).result()


def test_a_look_that_cannot_be_recorded_does_not_happen(work):
    def validate(job):
        work.update(lambda study: workflow.record_look(study, "Validate", "all"), job)

    with full_disk():
        commit(work)
        job = work.start("validate", "Validating", validate)
        assert job.wait(60) and "stay closed" in job.error
    assert "No space left" in work.keeper.trouble and not work.study.looks
    commit(work)
    assert work.keeper.trouble == "" and len(Workspace(work.token).study.looks) == 1


def test_unsaved_work_outlives_its_workspace_and_is_saved_once_there_is_room(work):
    with full_disk():
        work.update(lambda study: workflow.choose(study, 2))
    assert "only in memory" in work.keeper.trouble
    returned = Workspace(work.token)
    returned.catch_up()
    assert load_study(token_path(work.token)).choice.points == (2,)
    assert returned.keeper.trouble == "" and work.token not in keeper._stranded


@pytest.mark.parametrize("read", ["reopen", "load"])
def test_a_study_is_whole_again_once_its_moved_data_is_found(tmp_path, monkeypatch, cancer, read):
    monkeypatch.setattr(server, "may_read_folders", lambda: True)
    table = cancer[1].dataset.samples.iloc[:, :3].assign(ill=cancer[1].y.astype(int))
    table.to_csv(old := tmp_path / "old.csv", index=False)
    study, problem = workflow.start_study(DataSpec(str(old), label="ill"), Settings(n_points=5))
    study = workflow.commit(workflow.choose(workflow.solve(study, problem), 3), problem, "Decide")
    spec = replace(study.data, source=str(old.rename(tmp_path / "new.csv")))
    table[1:].to_csv(other := tmp_path / "other.csv", index=False)

    work = Workspace(new_token())
    work.open(study)
    for place, cause in ((None, "no longer at"), (replace(spec, source=str(other)), "has changed")):
        job = work.reopen(place)
        assert job.wait(60) and cause in job.error
        assert work.current() == (study, None)
    assert getattr(work, read)(spec).wait(60)
    assert (work.study.data, work.study.commitment.test) == (spec, study.looks[0].test)
    assert work.problem.dataset.digest == study.summary.digest


@pytest.mark.parametrize("same", [True, False])
def test_lost_data_that_is_given_again_is_read_as_the_study_read_it(tmp_path, monkeypatch, cancer, same):
    monkeypatch.setattr(server, "may_read_folders", lambda: True)
    table = cancer[1].dataset.samples.iloc[:, :3].assign(ill=cancer[1].y.astype(int))
    table.to_csv(old := tmp_path / "clinic.csv", index=False)
    spec = DataSpec(str(old), label="ill", ignore=(table.columns[0],))
    study = workflow.solve(*workflow.start_study(spec, Settings(n_points=5)))
    old.unlink()
    (tmp_path / "again").mkdir()
    (table if same else table[1:]).to_csv(new := tmp_path / "again" / old.name, index=False)

    work = Workspace(new_token())
    work.open(study)
    assert work.load(DataSpec(str(new), label="ill")).wait(60)
    assert work.problem and work.study.data.source == str(new)
    assert (work.study.front, work.study.data.ignore) == ((study.front, spec.ignore) if same else (None, ()))


def test_a_damaged_study_is_set_aside_not_overwritten():
    path = token_path(token := new_token())
    path.write_bytes(b"damaged")
    assert "damaged" in Workspace(token).keeper.trouble
    assert path.with_suffix(".unreadable").read_bytes() == b"damaged"


def test_idle_workspaces_leave_memory():
    for _ in range(3 * workspace.MAX_IN_MEMORY):
        workspace_for(new_token())
    assert len(workspace._recent) == workspace.MAX_IN_MEMORY
    assert len(workspace._alive) < 2 * workspace.MAX_IN_MEMORY


def test_large_data_leaves_memory_sooner(cancer, monkeypatch):
    monkeypatch.setattr(workspace, "MAX_DATA_BYTES", 5 * cancer[1].dataset.n_bytes)
    for _ in range(10):
        workspace_for(new_token()).problem = cancer[1]
    assert sum(work.problem is not None for work in workspace._recent.values()) == 5 + 1  # and the newcomer


@pytest.mark.parametrize("field", ["source", "participants", "atlas", "mask"])
def test_a_shared_server_reads_none_of_its_files(work, tmp_path, monkeypatch, field):
    monkeypatch.setattr(server, "may_read_folders", lambda: False)
    spec = replace(DataSpec("breast-cancer"), **{field: str(tmp_path / "a.nii")})
    job = work.load(spec)
    assert job.wait(60) and "open to other machines" in job.error
    work.open(replace(work.study, data=spec))
    job = work.reopen()
    assert job.wait(60) and "open to other machines" in job.error


def test_a_cache_folder_that_comes_back_ends_the_trouble(cancer, tmp_path, monkeypatch):
    (blocked := tmp_path / "cache").write_text("a file is in the way")
    monkeypatch.setenv("MOSVM_CACHE", str(blocked))
    kept = keeper.Keeper(new_token())
    assert not kept.keep_if_saved(cancer[0]) and "cannot be saved" in kept.trouble
    blocked.unlink()
    assert kept.keep_if_saved(cancer[0]) and kept.trouble == ""


def test_what_is_remembered_is_keyed_bounded_and_goes_with_the_settings(work):
    assert [work.remember("a", key, lambda made=made: made) for key, made in ((1, 1), (1, 2), (2, 3))] == [
        1,
        1,
        3,
    ]
    for number in range(workspace.MAX_REMEMBERED):
        work.remember(str(number), None, lambda: True)
    assert work.recall("a", 2) is None and work.recall("0", None)
    assert work.compute("slow", 1, "Slow", lambda progress: "made").wait(60)
    assert (work.recall("slow", 1), work.recall("slow", 2)) == ("made", None)
    assert work.resplit(Settings(seed=3)).wait(60)
    assert work.recall("slow", 1) is None
