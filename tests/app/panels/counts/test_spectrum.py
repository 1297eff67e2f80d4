import numpy as np
from PySide6.QtCore import Qt

from wordscope import core


def assert_rank(panel, rank):
    original, approximation, residual = (heatmap.matrix.values for heatmap in panel.heatmaps)
    singular_values = np.linalg.svd(original.astype(float), compute_uv=False)
    assert np.linalg.matrix_rank(approximation) == rank
    assert np.allclose(approximation + residual, original)
    assert np.isclose(np.linalg.norm(residual), np.linalg.norm(singular_values[rank:]))
    assert np.allclose(panel.plot.drawing.points.positions[:, 1], singular_values)


def test_factors_multiply_to_the_matrix_and_mark_the_retained_block(user):
    user.add_asset("corpus", "pets", core.corpus_of("cat milk\ncat milk\ncat dog\ndog bone\ndog milk"))
    panel = user.open_panel("spectrum")
    user.click_widget(panel.controls.widgets["measure"].buttons["counts"])
    user.type_text(panel.controls.widgets["words"], "cat dog milk bone")
    user.press_key(panel.controls.widgets["rank"], Qt.Key.Key_Left)
    matrices = [heatmap.matrix for heatmap in panel.heatmaps]
    left, diagonal, right = (matrix.values for matrix in matrices)
    assert np.allclose(left @ diagonal @ right, [[0, 1, 2, 0], [1, 0, 1, 1], [2, 1, 0, 0], [0, 1, 0, 0]])
    assert np.allclose(left.T @ left, np.eye(4))
    assert [matrix.retained_shape for matrix in matrices] == [(4, 3), (3, 3), (3, 4)]
    assert np.allclose(panel.vector_plot.drawing.points.positions, left[:, :2])


def test_matrices_follow_rank(user):
    user.workspace.update_view(ignored_corpus="")
    panel = user.open_panel("spectrum")
    user.click_widget(panel.controls.widgets["figure"].buttons["approximation"])
    assert_rank(panel, 4)
    user.press_key(panel.controls.widgets["rank"], Qt.Key.Key_Left)
    assert_rank(panel, 3)
    user.click_widget(panel.plot, user.map_plot_position(panel.plot, panel.plot.drawing.points.positions[5]))
    assert_rank(panel, 6)
    user.type_text(panel.controls.widgets["words"], "ice water")
    assert_rank(panel, 2)
    user.type_text(panel.controls.widgets["words"], "")
    assert_rank(panel, 6)
    assert len(panel.heatmaps[0].matrix.row_labels) == 30
    assert "the" not in panel.heatmaps[0].matrix.row_labels
