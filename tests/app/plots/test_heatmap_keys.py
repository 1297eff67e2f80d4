import numpy as np
from PySide6.QtCore import Qt

from wordscope.app.plots.heatmap import Heatmap, Matrix


def test_enter_activates_no_cell_of_a_previous_matrix(qtbot):
    heatmap = Heatmap()
    qtbot.addWidget(heatmap)
    heatmap.resize(400, 400)
    heatmap.show()
    cells = []
    heatmap.item_clicked.connect(cells.append)
    heatmap.show_matrix(Matrix(np.eye(4), list("abcd"), list("abcd")))
    heatmap.viewport().grab()
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Up, Qt.Key.Key_Return):
        qtbot.keyClick(heatmap, key)
    heatmap.show_matrix(Matrix(np.eye(2), list("ab"), list("ab")))
    qtbot.keyClick(heatmap, Qt.Key.Key_Return)
    assert cells == [(3, 0)]
