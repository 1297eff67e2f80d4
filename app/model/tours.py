"""The guided tours: ordinary workspace files, one for each language."""

from pathlib import Path

from wordscope.app.i18n import get_language
from wordscope.core.messages import Message
from wordscope.resources import RESOURCE_DIRECTORY

TOURS = {
    "analogies": Message("Analogies"),
    "counts": Message("From counts to vectors"),
    "word2vec": Message("How word2vec learns"),
    "glove": Message("GloVe"),
    "bias": Message("Similarity and bias"),
    "senses": Message("One word, several senses"),
    "windows": Message("Window classification"),
}


def get_tour_path(name: str, language: str | None = None) -> Path:
    return RESOURCE_DIRECTORY / "tours" / f"{name}.{language or get_language()}.wsw"
