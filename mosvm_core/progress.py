"""How long work reports on itself. Callers cancel it by raising `Cancelled` from the callback."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Takes the fraction done and a few words on the current step."""


def silent(fraction: float, step: str) -> None:
    """Report nothing."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """The callback for a sub-task that fills `start` to `end` of the whole."""
    return lambda fraction, step: progress(start + fraction * (end - start), step)
