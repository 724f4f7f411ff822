"""A message names a setting, and the command and the pages each have their own word for it."""

import ast
import re
from dataclasses import fields
from pathlib import Path

import mosvm_core
from mosvm_core.cli.main import COMMANDS, main
from mosvm_core.datasets import DataSpec
from mosvm_core.options import option
from mosvm_core.ui.widgets.labels import LABELS

PACKAGE = Path(mosvm_core.__file__).parent
NO_WIDGET = {"force", "jobs"}  # the pages set these themselves
# What a message may fill in as it is made, as in f"‹{name}›".
FILLED_IN = {field.name for field in fields(DataSpec)} - {"source"} | {"folds", "repeats", "permutations"}


def texts():
    """Each string in the package, docstrings aside, with its file."""
    for path in PACKAGE.rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        for node in nodes:
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings:
                yield path.relative_to(PACKAGE).as_posix(), node.value


TEXTS = list(texts())
NAMED = {found for _, text in TEXTS for found in re.findall(r"‹([a-z_]+)(?:=(True|False))?", text)}
NAMED |= {(setting, "") for setting in FILLED_IN}


def test_every_named_setting_is_a_commands_option():
    commands = [main.get_command(None, name) for name in COMMANDS]
    flags = {flag for command in commands for one in command.params for flag in one.opts + one.secondary_opts}
    assert {("pca", "False"), ("max_features", "")} <= NAMED
    assert not {option(setting, value or None) for setting, value in NAMED} - flags


def test_every_named_setting_has_a_label():
    assert {setting for setting, _ in NAMED} - set(LABELS) == NO_WIDGET


def test_only_the_command_spells_an_option():
    spelled = {file for file, text in TEXTS if re.search(r"(?<![\w(-])--[a-z]", text)}
    assert "cli/main.py" in spelled
    assert not {file for file in spelled if not file.startswith(("cli/", "report/commands.py", "options.py"))}
