"""Rebuild the guided tours, after a change to their scripts, the bundled data or a panel's state.

    python -m scripts.build_tours [TOUR ...]

A tour that makes a false claim is not written.
"""

import sys
from importlib import import_module

from scripts.tours.step import Demo, TourStep
from wordscope.app.i18n import LANGUAGES
from wordscope.app.model.examples import create_start_view
from wordscope.app.model.tours import TOURS, get_tour_path
from wordscope.app.model.workspace_file import WorkspaceContents, write_workspace
from wordscope.core.progress import Progress


def load_steps(tour_name: str, language: str) -> list[TourStep]:
    return list(import_module(f"scripts.tours.{tour_name}").generate_steps(Demo(language)))


def build_tour(tour_name: str) -> list[str]:
    """Return the false claims of the tour `tour_name`. If it has none, write its file for each language."""
    steps_by_language = {language: load_steps(tour_name, language) for language in LANGUAGES}
    false_claims = [
        f"{claim} ({language})"
        for language, steps in steps_by_language.items()
        for step in steps
        for claim in step.false_claims
    ]
    if false_claims:
        return false_claims
    for language, steps in steps_by_language.items():
        scenes = [step.create_scene(language) for step in steps]
        view = steps[0].view or create_start_view(language)
        write_workspace(WorkspaceContents(view, scenes), get_tour_path(tour_name, language), Progress())
    return []


if __name__ == "__main__":
    names = sys.argv[1:] or TOURS
    errors = [f"False claim in tour {name!r}: {claim}" for name in names for claim in build_tour(name)]
    sys.exit("\n".join(errors) or None)
