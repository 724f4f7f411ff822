"""What the benchmarks share. Run each from the repository's root: `python -m benchmarks.front`."""

import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

DATA = Path(os.environ.get("MOSVM_DATA", Path(__file__).parents[2] / "shared" / "data"))


def timed(
    work: Callable[[], Any], repeats: int = 1, clock: Callable[[], float] = time.perf_counter
) -> tuple[float, Any]:
    """The least time of `repeats` runs, and the last result."""
    seconds = []
    for _ in range(repeats):
        start = clock()
        result = work()
        seconds.append(clock() - start)
    return min(seconds), result


def cpu_timed(work: Callable[[], Any], repeats: int = 1) -> tuple[float, Any]:
    """As `timed`, in CPU time, which is steadier for short runs on one thread."""
    return timed(work, repeats, time.process_time)


def print_row(*cells: object) -> None:
    """Print one row of a Markdown table."""
    text = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(text), "|", flush=True)
