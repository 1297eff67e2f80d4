"""Loading of any runnable predictor by its path or name."""

import re
from pathlib import Path

from wordscope.core.errors import InputError
from wordscope.core.io.streams import PathLike
from wordscope.core.progress import Progress
from wordscope.core.tagging.model.hugging_face import load_transformer
from wordscope.core.tagging.model.predictor import RunnablePredictor
from wordscope.core.tagging.model.tagger import load_tagger

_HUB_NAME_PATTERN = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)


def is_hub_name(source: PathLike) -> bool:
    """Return whether `source` is a string OWNER/NAME that cannot be a mistyped local path."""
    if not isinstance(source, str) or not _HUB_NAME_PATTERN.fullmatch(source):
        return False
    path = Path(source)
    return path.suffix.lower() != ".wst" and not path.parent.exists()


def load_predictor(
    source: PathLike, progress: Progress | None = None, *, allow_download: bool = True
) -> RunnablePredictor:
    """Load a window tagger or a Hugging Face token classifier.

    Args:
        source: A .wst file, a model directory, or a hub name such as "dslim/bert-base-NER". The last two
            need the `transformers` extra and safetensors weights.
        progress: Receives the progress.
        allow_download: Whether a hub model that is not in the local cache is downloaded.

    Returns:
        A predictor for `evaluate_tagger`, `compare_predictors` and `compute_occlusion`.

    Raises:
        InputError: The model is missing or invalid, or the extra is not installed.
    """
    if is_hub_name(source):
        return load_transformer(str(source), allow_download, progress or Progress())
    if Path(source).is_dir():
        if not Path(source, "config.json").is_file():
            raise InputError("{name} is a directory without a model's config.json.", name=str(source))
        return load_transformer(str(source), False, progress or Progress())
    return load_tagger(source, progress)
