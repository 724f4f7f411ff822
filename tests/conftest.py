import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=25,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MOSVM_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def own_main_module(monkeypatch):
    """Streamlit's AppTest leaves app.py there, which a later test's worker processes would run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture(scope="session")
def real_data():
    """The folder of real data sets, which MOSVM_DATA names."""
    folder = Path(os.environ.get("MOSVM_DATA", Path(__file__).parents[2] / "shared" / "data")).resolve()
    if not folder.is_dir():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"no real data at {folder}; set MOSVM_DATA")
    return folder


@pytest.fixture(scope="session")
def cancer():
    """A solved study of the breast-cancer table, with its Problem."""
    from mosvm_core.study import Settings, solve, start_study

    study, problem = start_study("breast-cancer", Settings(n_points=40))
    return solve(study, problem), problem


def pytest_terminal_summary(terminalreporter):
    skipped = [one for one in terminalreporter.stats.get("skipped", []) if "no Chromium" in str(one.longrepr)]
    if skipped:
        terminalreporter.section("browser tests were skipped", yellow=True)
        terminalreporter.line(
            f"{len(skipped)} tests of the dashboard need a browser. Install Chromium (on Debian, "
            "`apt-get install chromium`), or set MOSVM_CHROMIUM to Chrome's path, and run them again."
        )
