"""Public classes and functions are documented, and their examples run."""

import doctest
import inspect
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def module_of(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


WITH_EXAMPLES = [
    module_of(path) for path in sorted(ROOT.glob("mosvm_core/**/*.py")) if b">>>" in path.read_bytes()
]
PACKAGES = [module_of(path) for path in sorted(ROOT.glob("mosvm_core/**/__init__.pyi"))] + [
    "mosvm_core.report"
]


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testmod(import_module(name), optionflags=doctest.ELLIPSIS)
    assert attempted and not failed


@pytest.mark.parametrize("name", PACKAGES)
def test_what_a_package_exports_has_parameters_and_examples(name):
    def is_documented(thing):
        text = inspect.getdoc(thing) or ""
        described = (
            "Parameters\n-" in text or "Attributes\n-" in text or not inspect.signature(thing).parameters
        )
        return described and "Examples\n-" in text

    package = import_module(name)
    things = {export: getattr(package, export) for export in package.__all__}
    assert [export for export, thing in things.items() if callable(thing) and not is_documented(thing)] == []
