import re
from functools import cache

import pytest

from scripts import build_tours
from scripts.tours.step import Demo, TourStep
from wordscope.app.i18n import LANGUAGES
from wordscope.app.model.record import replace_fields
from wordscope.app.model.states.analogy import AnalogyState
from wordscope.app.model.tours import TOURS, get_tour_path
from wordscope.app.model.view import View
from wordscope.app.model.workspace_file import read_workspace
from wordscope.core.io.schema import encode_struct

NUMBER_PATTERN = re.compile(r"\d+(?:[.,]\d+)*")
get_steps = cache(build_tours.load_steps)


def assert_captions_match(stored, expected):
    """Counts must be equal. Another processor may round a measured value in the other direction."""
    assert NUMBER_PATTERN.sub("#", stored) == NUMBER_PATTERN.sub("#", expected)
    for old, new in zip(NUMBER_PATTERN.finditer(stored), NUMBER_PATTERN.finditer(expected), strict=True):
        decimals = len(old[0].partition(".")[2])
        is_measured = decimals or stored[old.end() :].startswith("%")
        difference = abs(float(old[0].replace(",", "")) - float(new[0].replace(",", "")))
        assert difference <= (1.5 * 10**-decimals if is_measured else 0), expected


@pytest.mark.parametrize("tour", TOURS)
@pytest.mark.parametrize("language", LANGUAGES)
class TestTour:
    def test_claims_hold_on_the_demo(self, tour, language):
        assert all(step.claims for step in get_steps(tour, language) if step.view)
        assert [claim for step in get_steps(tour, language) for claim in step.false_claims] == []

    def test_bundled_file_matches_its_script(self, tour, language):
        """On failure, run `python -m scripts.build_tours`."""
        contents = read_workspace(get_tour_path(tour, language))
        expected_scenes = [step.create_scene(language) for step in get_steps(tour, language)]
        assert contents.view.reset_hidden_panels() == expected_scenes[0].view
        for stored, expected in zip(contents.scenes, expected_scenes, strict=True):
            assert replace_fields(stored, caption="") == replace_fields(expected, caption="")
            assert_captions_match(stored.caption, expected.caption)

    def test_both_languages_have_the_same_numbers(self, tour, language):
        for step in get_steps(tour, language):
            assert sorted(NUMBER_PATTERN.findall(step.en[1])) == sorted(NUMBER_PATTERN.findall(step.zh_CN[1]))


def test_tour_with_a_false_claim_is_not_written(monkeypatch, tmp_path):
    texts = "Sums", "Two and two make five.", "count."
    step = TourStep(Demo("en").create_view(AnalogyState()), texts, texts, {"five": 2 + 2 == 5})
    monkeypatch.setattr(build_tours, "load_steps", lambda *_: [step])
    monkeypatch.setattr(build_tours, "get_tour_path", lambda *_: tmp_path / "tour.wsw")
    assert build_tours.build_tour("analogies") == ["Sums: five (en)", "Sums: five (zh_CN)"]
    assert not (tmp_path / "tour.wsw").exists()


def test_scene_stores_only_its_visible_panels():
    assert list(encode_struct(View(panes=("senses",)).reset_hidden_panels())["panels"]) == ["senses"]
