from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtWidgets import QPushButton

from wordscope import core
from wordscope.core.embedding.embedding import Embedding


def test_demo_ratios_separate_ice_from_steam(user):
    user.workspace.update_view(show_formulas=True)
    panel = user.open_panel("ratios")
    rows = {row[0]: row for row in panel.table.get_table()[1]}
    assert rows["solid"][3] > 2 > rows["water"][3] > 0.5 > rows["gas"][3]
    assert rows["gas"][3] == pytest.approx(rows["gas"][1] / rows["gas"][2])
    correlation = np.corrcoef(panel.plot.drawing.points.positions.T)[0, 1]
    assert f"{correlation:.2f}" in panel.plot_card.subtitle
    user.click_row(panel.table, 1)
    assert "x = gas" in panel.formula_view.formula.legend
    assert r"\log" in panel.formula_view.formula.latex

    user.click_widget(panel.controls.widgets["plot_kind"].buttons["weighting"])
    user.type_text(panel.controls.widgets["x_max"], "50")
    for item in (*panel.plot.drawing.lines, panel.plot.drawing.points):
        counts, weights = item.positions.T
        assert np.allclose(weights, np.minimum(1, (counts / 50) ** 0.75))


def test_default_probes_have_counts_in_the_demo(user):
    rows = list(user.open_panel("ratios").table.get_table()[1])[:4]
    assert [row[0] for row in rows] == ["solid", "gas", "water", "school"]
    assert all(row[1] and row[2] for row in rows)


def test_zero_count_gives_infinite_ratio_and_missing_marginals_are_reported(user):
    counts = core.count(core.corpus_of("ice solid\nice water\nsteam water"))
    embedding = Embedding.of(counts.words, np.eye(4))
    user.add_asset("vectors", "old", replace(embedding, counts=replace(counts, marginals=None)))
    user.workspace.update_view(show_formulas=True, selected_word="solid")
    panel = user.open_panel("ratios")
    assert panel.table.records.get_row(0)[:4] == ("solid", 0.5, 0, np.inf)
    assert r"\infty" in panel.formula_view.formula.latex
    assert "Relative to the 4 most frequent words" in panel.card_grid.get_visible_cards()[0].subtitle


def test_words_missing_from_corpus_or_vectors_show_messages(user):
    user.add_asset("vectors", "toy", Embedding.of(["cat", "dog"], np.zeros((2, 1))))
    user.add_asset("corpus", "pets", core.corpus_of("cat milk\ncat milk\ncat dog\ndog milk\ndog bone\ncat"))
    panel = user.open_panel("ratios")
    assert panel.error is None
    assert panel.controls.widgets["pair"].text() == "cat milk"
    user.type_text(panel.controls.widgets["pair"], "ice gas")
    user.click_widget(
        next(button for button in panel.notice.findChildren(QPushButton) if "Try" in button.text())
    )
    assert panel.error is None
    assert "lack" in panel.plot_card.placeholder
    user.type_text(panel.controls.widgets["pair"], "cat dog")
    user.type_text(panel.controls.widgets["probes"], "milk")
    assert panel.table.records.get_row(0)[:4] == ("milk", 2 / 3, 1 / 3, 2)
    assert "Too few" in panel.plot_card.placeholder
    user.type_text(panel.controls.widgets["pair"], "cat")
    assert "two words" in panel.notice.message_label.text()
