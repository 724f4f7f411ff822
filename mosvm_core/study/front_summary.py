"""A study's front in words and as a table, for the page, the command and the report."""

import pandas as pd

from mosvm_core.statistics.metrics import METRIC_NAMES
from mosvm_core.study.record import Study


def points_table(study: Study) -> pd.DataFrame:
    """One row a point."""
    features, front, _ = study.solved
    columns = {
        "point": range(len(front)),
        **dict(zip(("norm", "slack_positive", "slack_negative"), front.objectives.T, strict=True)),
        "c_positive": front.c_positive,
        "c_negative": front.c_negative,
        f"{features.unit}_used": front.n_used,
        "dominated": front.dominated,
    }
    for part in ("train", "validation"):
        for name in METRIC_NAMES:
            columns[f"{part}_{name}"] = [getattr(getattr(point, part), name) for point in study.points]
    return pd.DataFrame(columns)


def certificate(study: Study) -> str:
    """What the front covers and how far it can be from the true one."""
    _, front, _ = study.solved
    if front.note:
        return front.note
    dominated = int(front.dominated.sum())
    kept = f", of which {dominated} are dominated (another classifier beats them)" if dominated else ""
    return (
        f"{len(front)} classifiers{kept}. However you weigh the three objectives, the best of them is "
        f"proven to be within {front.gap:.2%} of the best possible (as a share of the objectives' ranges, "
        f"for ‖w‖₁ up to {front.max_norm:.3g})."
    )
