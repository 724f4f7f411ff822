from mosvm_core.models.losses import LossCurve
from mosvm_core.plots.losses import loss_figure


def test_each_network_has_a_panel_with_its_folds_and_their_kept_epochs():
    figure = loss_figure(
        [
            LossCurve("Di-LSTM", (0.7, 0.5), (0.6, 0.8), 1),
            LossCurve("Di-DNN", (0.7, 0.2), (), 2),
            LossCurve("Di-LSTM", (0.9,), (0.4,), 1),
        ]
    )
    drawn = {(trace.xaxis, trace.name): list(zip(trace.x, trace.y, strict=True)) for trace in figure.data}
    assert drawn["x", "Held out"] == [(1, 0.6), (2, 0.8), (None, None), (1, 0.4), (None, None)]
    assert drawn["x", "Epoch kept"] == [(1, 0.6), (1, 0.4)]
    assert drawn["x2", "Epoch kept"] == [(2, 0.2)]
    assert "Di-DNN" in figure.layout.xaxis2.title.text
    assert figure.layout.xaxis.domain[1] < figure.layout.xaxis2.domain[0]
    assert sum(trace.showlegend for trace in figure.data) == 3
