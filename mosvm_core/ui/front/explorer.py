"""The Front page's linked views: the 3-D plot, the chosen point's figures, the curves and the table."""

from dataclasses import asdict, replace

import numpy as np

from mosvm_core.plots import front as plots
from mosvm_core.selection.points import OPTIMISM, PointScores
from mosvm_core.study.decision import features_used
from mosvm_core.study.record import Study
from mosvm_core.ui.assets import asset
from mosvm_core.ui.state.workspace import Workspace
from mosvm_core.ui.widgets.actions import family, picker_for, point_id
from mosvm_core.ui.widgets.picker import View, show_view


def show_explorer(work: Workspace, study: Study, colour: str, *, coarse: bool) -> None:
    """A coarse front can be explored, but not yet chosen from."""
    key = (study.front, study.recommended, coarse)
    flat = work.remember("explorer", key, lambda: _flat_view(study, coarse))

    def coloured() -> View:
        scene = plots.study_figure(study, colour).to_json(validate=False)
        return replace(flat, figures={"front": scene, **flat.figures})

    view = work.remember(f"explorer by {colour}", key, coloured)
    show_view(view, "front", point_id(study.solved.choice), picker_for(work, study))


def _flat_view(study: Study, coarse: bool) -> View:
    """All that does not depend on the colours."""
    features, front, _ = study.solved
    figures = {
        "slack": plots.slack_figure(front),
        "g_mean": plots.g_mean_figure(front, study.points),
        "rates": plots.rates_figure(study.points),
    }
    fields = _point_fields(study)
    blend = study.recommended
    if not blend.is_point:
        used = features_used(study, blend)
        fields[plots.BLEND] = {
            **_metric_fields(study.offered.scores_of(blend)),
            "title": blend.title,
            "reason": f"Recommended. {blend.reason}",
            "model": f"Uses {used} of {front.coef.shape[1]:,} {features.unit}. A blend lies off the front.",
        }
    return View(
        asset("explorer.html"),
        {name: figure.to_json(validate=False) for name, figure in figures.items()},
        f"coarse {len(front)}" if coarse else family(study),
        fields,
        {"optimism": OPTIMISM, "used_heading": f"{features.unit.capitalize()} used"},
    )


def _point_fields(study: Study) -> dict[int, dict[str, str]]:
    features, front, _ = study.solved
    fields = {}
    columns = zip(
        study.points, front.objectives, front.n_used, front.c_positive, front.c_negative, strict=True
    )
    for index, (scores, objectives, used, *costs) in enumerate(columns):
        norm, missed, false_alarms, c_positive, c_negative = map(_number, (*objectives, *costs))
        if front.dominated[index]:
            reason = "A dominated hit: another classifier is at least as good on all three objectives."
        elif study.best and index == study.best.points[0]:
            reason = f"Pareto-optimal. {study.best.reason}"
        else:
            reason = "Pareto-optimal: no objective can improve unless another gets worse."
        fields[index] = {
            **_metric_fields(scores),
            "point": str(index),
            "title": f"Point {index}",
            "reason": reason,
            "faint": "yes" if front.dominated[index] else "",
            "norm": norm,
            "slack_positive": missed,
            "slack_negative": false_alarms,
            "used": str(used),
            "c_positive": c_positive,
            "c_negative": c_negative,
            "model": f"Uses {used} of {front.coef.shape[1]:,} {features.unit}. ‖w‖₁ {norm}, Σξ+ {missed}, "
            f"Σξ− {false_alarms}. As a class-weighted L1-SVM: C+ {c_positive}, C− {c_negative}.",
        }
    return fields


def _metric_fields(scores: PointScores) -> dict[str, str]:
    fields: dict[str, str] = {}
    for part, metrics in ((part, metrics) for part, metrics in vars(scores).items() if metrics):
        fields |= {f"{part}_{name}": str(count) for name, count in asdict(metrics).items()}
        fields |= {f"{part}_{name}": f"{rate:.3f}" for name, rate in metrics.rates().items()}
    return fields


def _number(value: float) -> str:
    if not np.isfinite(value):
        return "∞" if value > 0 else "–"
    return f"{value:.0f}" if 1e3 <= value < 1e6 else f"{round(value, 9):.3g}"
