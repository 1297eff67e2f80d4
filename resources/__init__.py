"""Paths of the bundled data files."""

from pathlib import Path

RESOURCE_DIRECTORY = Path(__file__).parent
DEMO_DIRECTORY = RESOURCE_DIRECTORY / "demo"
DEMO_VECTORS = DEMO_DIRECTORY / "wikipedia.wsv"
DEMO_COALS = DEMO_DIRECTORY / "coals.wsv"
DEMO_TAGGER = DEMO_DIRECTORY / "wikipedia.wst"
DEMO_TEXT = DEMO_DIRECTORY / "sample.txt"
DEMO_SENTENCES = DEMO_DIRECTORY / "sentences.conll"
DEMO_ANALOGIES = DEMO_DIRECTORY / "analogies.txt"
DEMO_SIMILARITY = DEMO_DIRECTORY / "similarity.tsv"
CHINESE_VECTORS = DEMO_DIRECTORY / "zh.wsv"
CHINESE_COALS = DEMO_DIRECTORY / "zh-coals.wsv"
CHINESE_TAGGER = DEMO_DIRECTORY / "zh.wst"
CHINESE_TEXT = DEMO_DIRECTORY / "zh-sample.txt"
CHINESE_SENTENCES = DEMO_DIRECTORY / "zh-sentences.conll"
CHINESE_ANALOGIES = DEMO_DIRECTORY / "zh-analogies.txt"
CHINESE_SIMILARITY = DEMO_DIRECTORY / "zh-similarity.tsv"


def get_evaluation_paths(is_chinese: bool) -> tuple[Path, Path]:
    """Return the bundled analogy questions and rated pairs."""
    return (CHINESE_ANALOGIES, CHINESE_SIMILARITY) if is_chinese else (DEMO_ANALOGIES, DEMO_SIMILARITY)
