"""Only training a network may pay for importing JAX, or need it."""

import subprocess
import sys

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError

from mosvm_core.datasets import load_dataset
from mosvm_core.errors import NotApplicable
from mosvm_core.models import DNNClassifier, LSTMClassifier, SCCNNClassifier
from mosvm_core.models.registry import METHODS

USE_EVERYTHING_ELSE = """
import importlib, pkgutil, sys

import mosvm_core
from mosvm_core.cli.main import main
from mosvm_core.models import LSTMClassifier

ON_JAX = ("networks.architectures", "networks.recurrence", "networks.training")
for module in pkgutil.walk_packages(mosvm_core.__path__, "mosvm_core."):
    if not module.name.endswith(ON_JAX) and ".ui." not in module.name:
        importlib.import_module(module.name)
repr(LSTMClassifier())
main("compare breast-cancer --methods l2svm".split(), standalone_mode=False)
main("validate breast-cancer --methods l2svm --repeats 1 --jobs 1".split(), standalone_mode=False)
print(sorted({"jax", "jaxlib", "equinox", "optax"} & set(sys.modules)))
"""


def test_the_library_and_the_commands_leave_jax_alone():
    run = subprocess.run([sys.executable, "-c", USE_EVERYTHING_ELSE], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert run.stdout.splitlines()[-1] == "[]"


@pytest.mark.parametrize("absent", ["jax", "equinox", "optax"])
def test_without_jax_the_networks_say_why_and_no_other_method_minds(monkeypatch, absent):
    monkeypatch.setitem(sys.modules, absent, None)
    cohort = load_dataset("simulated-adhd")
    stopped = {name: why for name, method in METHODS.items() if (why := method.obstacle(cohort))}
    assert set(stopped) == {"lstm", "dnn", "sc-cnn"} and all("need JAX" in why for why in stopped.values())
    for kind in (LSTMClassifier, DNNClassifier, SCCNNClassifier):
        with pytest.raises(NotApplicable, match="need JAX"):
            kind().fit(cohort.samples, cohort.y)
        with pytest.raises(NotFittedError):
            kind().predict(np.ones((1, 30, 90)))
