"""How long work reports on itself. Callers cancel it by raising `Cancelled` from the callback."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Takes the fraction done and a few words on the current step."""

_SETTLING_SECONDS, _SETTLING_FRACTION = 3, 0.03  # before both, the pace is mostly that of starting up


def silent(fraction: float, step: str) -> None:
    """Report nothing."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """The callback for a sub-task that fills `start` to `end` of the whole."""
    return lambda fraction, step: progress(start + fraction * (end - start), step)


def time_left(elapsed: float, fraction: float) -> str:
    """Words to follow the step's, at the pace so far. Empty until there is enough to go on."""
    if elapsed <= _SETTLING_SECONDS or fraction <= _SETTLING_FRACTION:
        return ""
    left = elapsed * (1 - fraction) / fraction
    return f" (about {left:.0f} s left)" if left < 90 else f" (about {left / 60:.0f} min left)"
