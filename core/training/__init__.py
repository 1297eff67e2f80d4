"""Training of word vectors. A method is a `TrainingMethod` in a module here, and an entry in `METHODS`."""

import pkgutil
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from wordscope.core.corpus.corpus import Corpus
from wordscope.core.counts.counting import DEFAULT_VOCABULARY_SIZE, count
from wordscope.core.counts.reweighting import is_function_word_or_number
from wordscope.core.embedding.embedding import Embedding
from wordscope.core.errors import InputError
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.training.settings import SMALL_CORPUS_TOKEN_COUNT, TrainingSettings
from wordscope.core.utils.arrays import compute_row_norms
from wordscope.core.utils.memory import require_memory
from wordscope.core.utils.parallel import get_cpu_count
from wordscope.core.vocabulary import Vocabulary

if TYPE_CHECKING:
    from wordscope.core.training.method import TrainingMethod


class MethodEntry(NamedTuple):
    title: Message
    import_path: str  # Resolved on first use, because importing numba is slow.


METHODS = {
    "skipgram": MethodEntry(Message("Skip-gram"), "word2vec:SKIPGRAM"),
    "cbow": MethodEntry(Message("CBOW"), "word2vec:CBOW"),
    "glove": MethodEntry(Message("GloVe"), "glove:GLOVE"),
    "ppmi": MethodEntry(Message("PPMI and SVD"), "factorization:PPMI"),
    "coals": MethodEntry(Message("COALS"), "factorization:COALS"),
    "lsa": MethodEntry(Message("LSA"), "factorization:LSA"),
    "svd": MethodEntry(Message("SVD of raw counts"), "factorization:RAW"),
}
# (token count, default min_count of a corpus with more tokens), in descending order.
_MIN_COUNT_THRESHOLDS = ((SMALL_CORPUS_TOKEN_COUNT, 5), (50_000, 3), (5000, 2))


def _import_method(name: str) -> TrainingMethod:
    if name not in METHODS:
        raise InputError(
            "method must be one of {choices}, not {name!r}.", choices=", ".join(METHODS), name=name
        )
    return pkgutil.resolve_name(f"{__name__}.{METHODS[name].import_path}")  # type: ignore[no-any-return]


def resolve_settings(corpus: Corpus, method: str, **overrides: Any) -> dict[str, Any]:
    """Return every setting that `method` reads: from `overrides`, or else its default for `corpus`."""
    overrides = TrainingSettings.validate_values(**overrides)
    token_count = corpus.token_count
    default_min_count = next((value for size, value in _MIN_COUNT_THRESHOLDS if token_count > size), 1)
    min_count = overrides.get("min_count", default_min_count)
    max_dim = 100 if token_count > SMALL_CORPUS_TOKEN_COUNT else 50
    dim = int(np.clip(corpus.count_frequent_words(min_count) // 8, 2, max_dim))
    defaults = {"dim": dim, "min_count": min_count, "phrases": False, "threads": get_cpu_count(), "seed": 0}
    defaults |= _import_method(method).get_defaults(token_count)
    return {name: overrides.get(name, value) for name, value in defaults.items()}


def prepare_corpus(corpus: Corpus, settings: dict[str, Any], progress: Progress) -> Corpus:
    """Return the corpus that a run with the resolved `settings` trains on."""
    if not settings["phrases"]:
        return corpus
    from wordscope.core.corpus.phrases import find_phrases, join_phrases

    phrases = find_phrases(corpus, settings["min_count"], is_function_word_or_number, progress)
    return join_phrases(corpus, phrases, progress)


def _validate_vocabulary_size(corpus: Corpus, vocabulary_size: int, settings: TrainingSettings) -> None:
    if vocabulary_size < 2:
        has_rare_words = len(corpus.vocabulary) > 1
        raise InputError(
            "Too little text: its {token_count:,} tokens give a vocabulary of size {vocabulary_size} at "
            "min-count {min_count}, and training needs at least 2. {advice}",
            token_count=corpus.token_count,
            vocabulary_size=vocabulary_size,
            min_count=settings.min_count,
            advice=Message("Lower min-count or give more text.")
            if has_rare_words
            else Message("Give more text."),
        )
    require_memory(
        20.0 * vocabulary_size * settings.dim,
        Message("Training {vocabulary_size:,} vectors", vocabulary_size=vocabulary_size),
        Message("Raise min-count or lower dim."),
    )


def train_vectors(
    corpus: Corpus,
    method: str = "skipgram",
    *,
    keep_counts: bool = True,
    progress: Progress | None = None,
    **settings: Any,
) -> Embedding:
    """Train word vectors on a corpus.

    Args:
        corpus: The tokenized text.
        method: "skipgram", "cbow", "glove", "ppmi", "coals", "lsa" or "svd".
        keep_counts: Whether the result holds the co-occurrence counts of its 8,000 most frequent words.
        progress: Receives progress, warnings and `TrainingSnapshot` previews; can cancel or finish early.
        **settings: Fields of `TrainingSettings`. Defaults depend on `method` and on the corpus size.
            A setting that `method` does not read causes a warning.

    Returns:
        An embedding of shape (words that occur at least `min_count` times, `dim`). Its `info` records the
        method, the corpus and the settings used.

    Raises:
        InputError: A setting is invalid, the corpus is too small, memory is short or training diverged.
        Cancelled: `progress` was cancelled.
    """
    from wordscope.core.training.method import NO_COOCCURRENCES, TrainingContext

    progress = progress or Progress()
    resolved = resolve_settings(corpus, method, **settings)
    if unused := [name for name, value in settings.items() if name not in resolved and value is not None]:
        names = ", ".join(unused).replace("_", "-")
        progress.report_warning(
            Message("{method} does not use {names}.", method=METHODS[method].title, names=names)
        )
    training_settings = TrainingSettings(**resolved)
    corpus = prepare_corpus(corpus, resolved, progress)
    vocabulary_size = corpus.count_frequent_words(training_settings.min_count)
    _validate_vocabulary_size(corpus, vocabulary_size, training_settings)
    training = TrainingContext(corpus, vocabulary_size, training_settings, progress)
    result = _import_method(method).fit(training)
    vectors = result.compute_vectors(vocabulary_size)
    if not np.isfinite(compute_row_norms(vectors)).all():
        raise training.create_divergence_error()
    if vectors.shape[1] < training_settings.dim:
        if settings.get("dim"):
            raise InputError(
                "Too little text for {dim} dimensions: it supports at most {max_dim}. "
                "Lower dim or min-count, or give more text.",
                dim=training_settings.dim,
                max_dim=vectors.shape[1],
            )
        resolved["dim"] = vectors.shape[1]
    if not vectors.any() or (
        result.context is not None and not (result.context.any() and result.center.any())
    ):
        raise InputError(NO_COOCCURRENCES)
    counts = None
    if keep_counts:
        window_settings = {name: resolved[name] for name in ("window", "weighting") if name in resolved}
        counts = count(
            corpus, min(vocabulary_size, DEFAULT_VOCABULARY_SIZE), progress=progress, **window_settings
        )
    info = {"method": method, "corpus": corpus.name, "corpus_words": corpus.token_count, "settings": resolved}
    info |= result.info
    if training.losses:
        info["losses"] = training.losses
    if progress.is_finishing:
        info["stopped_early"] = True
    context = None if result.context is None else np.ascontiguousarray(result.context)
    vocabulary = Vocabulary(corpus.vocabulary.words[:vocabulary_size])
    return Embedding(vocabulary, vectors, context, corpus.frequencies[:vocabulary_size], counts, info=info)
