"""A network's losses by epoch, and the hook that shows them while it trains."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


@dataclass(frozen=True)
class LossCurve:
    """The class-weighted cross-entropy after each epoch so far, without the penalties."""

    title: str  # of the method
    training: tuple[float, ...]
    held_out: tuple[float, ...]  # on the people set aside for early stopping; empty if there were none
    kept_epoch: int  # the epoch, counted from 1, whose weights are kept


LossWatcher = Callable[[LossCurve], None]

# A context variable, so that two visitors' jobs never see each other's curves.
_watcher: ContextVar[LossWatcher | None] = ContextVar("loss_watcher", default=None)


@contextmanager
def watch_losses(watcher: LossWatcher) -> Iterator[None]:
    """Pass `watcher` the growing curve of each network that this thread trains, a few times a second.

    Parameters
    ----------
    watcher : callable
        Takes a `LossCurve`.

    Examples
    --------
    Any network that is fitted inside the block announces its curve, as this one does by hand.

    >>> with watch_losses(lambda curve: print(curve.title, curve.training[-1])):
    ...     announce(LossCurve("LSTM", (0.7, 0.6), (), kept_epoch=2))
    LSTM 0.6
    """
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def announce(curve: LossCurve) -> None:
    if watcher := _watcher.get():
        watcher(curve)
