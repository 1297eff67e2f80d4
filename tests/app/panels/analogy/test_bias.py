import pytest

from wordscope.core import weat


def test_typed_lists_show_associations_and_test(user):
    panel = user.open_panel("bias")
    assert panel.error is None
    assert len(panel.association_chart.bars) > 10
    lists = {"x": "engineer, pilot, Soldier", "y": "nurse, dancer, xqzzy", "a": "he, man", "b": "she, woman"}
    for name, text in lists.items():
        user.type_text(panel.controls.widgets[name], text)
    expected = weat(
        user.workspace.get_embedding(),
        ["engineer", "pilot", "soldier"],
        ["nurse", "dancer"],
        ["he", "man"],
        ["she", "woman"],
    )
    values = [bar.value for bar in panel.association_chart.bars]
    assert values == pytest.approx(sorted([*expected.associations[0], *expected.associations[1]])[::-1])
    assert panel.plot.drawing.markers[0].position[0] == pytest.approx(expected.effect_size)
    assert "xqzzy" in panel.warning_label.text()
    assert panel.lookup_label.text() == "Using “soldier” for “Soldier”."
    user.type_text(panel.controls.widgets["y"], " ")
    assert panel.error is None
    assert len(panel.association_chart.bars) == 3
