import pytest
from scipy.special import expit

from wordscope.app.model.states.ner import WindowExampleState


def test_logit_and_probability_follow_weights(user):
    panel = user.open_panel("window_by_hand")
    assert [bar.value for bar in panel.waterfall_chart.bars] == pytest.approx([0.1, -0.01, 0.85, 0.07, 1.01])
    assert panel.sigmoid_plot.drawing.markers[0].position == pytest.approx((1.01, 0.733), abs=5e-4)
    user.type_text(panel.controls.widgets["w4"], "-1.5")
    user.type_text(panel.controls.widgets["bias"], "0.3")
    assert panel.sigmoid_plot.drawing.markers[0].position == pytest.approx((-0.39, expit(-0.39)))
    user.click_widget(panel.controls.widgets["reset"])
    assert panel.controls.widgets["w4"].value() == 0.5
    assert panel.state == WindowExampleState()
