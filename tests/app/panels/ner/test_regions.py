import numpy as np


def test_plots_zoom_together_and_point_opens_inspector(user):
    panel = user.open_panel("regions")
    linear_plot = panel.linear_plot
    neural_plot = panel.neural_plot
    assert not np.array_equal(
        linear_plot.drawing.regions.color_indices, neural_plot.drawing.regions.color_indices
    )
    points = linear_plot.drawing.points
    index = int(points.positions[:, 1].argmin())
    user.scroll_wheel(linear_plot, user.map_plot_position(linear_plot, points.positions[index]), 2)
    assert np.allclose(linear_plot.view_box.viewRange(), neural_plot.view_box.viewRange())
    user.click_widget(neural_plot, user.map_plot_position(neural_plot, points.positions[index]))
    assert user.window.active_panel.result.inspection.word == points.labels[index]
