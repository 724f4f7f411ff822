import threading

import numpy as np
import pandas as pd
import pytest

from mosvm_core.datasets import DataSpec
from mosvm_core.study import Settings, workflow
from mosvm_core.ui import server, studies
from mosvm_core.ui.widgets import progress


@pytest.fixture(scope="session")
def clinic(tmp_path_factory):
    """A solved study of a small simulated table, whose only covariate is the site."""
    rng, ill = np.random.default_rng(0), np.arange(120) % 3 == 0
    table = pd.DataFrame(rng.normal(size=(120, 3)) + ill[:, None], columns=["x", "y", "z"])
    table.assign(site=rng.choice(list("ABCD"), 120), ill=ill * 1).to_csv(
        path := tmp_path_factory.mktemp("clinic") / "clinic.csv", index=False
    )
    return workflow.solve(*workflow.start_study(DataSpec(str(path), label="ill"), Settings(n_points=12)))


@pytest.fixture
def private(monkeypatch):
    for module in (server, studies):
        monkeypatch.setattr(module, "may_read_folders", lambda: True)


@pytest.fixture
def slowed(monkeypatch):
    """`slowed(module, name)` makes a function wait for `release`, and lists its calls in `calls`."""
    monkeypatch.setattr(progress, "_GRACE_SECONDS", 0)

    def slow(module, name):
        real = getattr(module, name)

        def waiting(*given, **named):
            slow.calls.append(given)
            assert slow.release.wait(120)
            return real(*given, **named)

        monkeypatch.setattr(module, name, waiting)

    slow.calls, slow.release = [], threading.Event()
    yield slow
    slow.release.set()
