"""The scripts, styles and layouts that run in the browser."""

from functools import cache
from importlib.resources import files


@cache
def asset(name: str) -> str:
    return (files(__name__) / name).read_text(encoding="utf-8")
