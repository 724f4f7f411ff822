"""Columns as predictors."""

import numpy as np
import pandas as pd

from mosvm_core.datasets.cells import is_text
from mosvm_core.datasets.columns import find_column
from mosvm_core.datasets.spec import DataSpec


def typed(frame):
    return frame.astype({name: "str" if is_text(frame[name]) else float for name in frame})


def extra_predictors(frame: pd.DataFrame, spec: DataSpec, label: str | None, y: np.ndarray):
    return typed(frame[[find_column(frame, name, "--covariates") for name in spec.covariates]]), ()
