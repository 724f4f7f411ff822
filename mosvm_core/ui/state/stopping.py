"""Ctrl-C: the jobs stop and the studies are saved, however the server was started."""

import gc
import os
import time
from asyncio import Future
from functools import cache
from typing import cast

from streamlit import runtime

from mosvm_core.ui.state.jobs import Job
from mosvm_core.ui.state.workspace import live_workspaces

_PATIENCE_SECONDS = 1.3


@cache
def stop_with_the_server() -> None:
    cast("Future[None]", runtime.get_instance().stopped).add_done_callback(lambda _: _stop())


def _stop() -> None:
    deadline, workspaces = time.monotonic() + _PATIENCE_SECONDS, live_workspaces()
    for work in workspaces:
        for name in list(work.jobs):
            work.cancel(name)
    for work in workspaces:
        work.keeper.flush()
    if not all(job.wait(deadline - time.monotonic()) for job in list(Job.unended)):
        os._exit(0)  # a solver deep in one long step cannot be interrupted, and Python would wait for it
    gc.freeze()  # or Python would sweep every library's objects on its way out
