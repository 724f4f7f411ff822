"""Only training a network may pay for importing JAX."""

import subprocess
import sys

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
