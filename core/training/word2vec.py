"""Skip-gram and CBOW with negative sampling (Mikolov et al. 2013)."""

from collections import deque
from functools import partial

import numpy as np

from wordscope.core.kernels.rows import create_random_state
from wordscope.core.kernels.simd import allocate_padded
from wordscope.core.messages import Message
from wordscope.core.training.method import FitResult, TrainingContext, TrainingMethod
from wordscope.core.training.word2vec_kernels import sample_windows, train_windows
from wordscope.core.utils.arrays import Array, Floats, Ints
from wordscope.core.utils.parallel import map_lazily, split_range

NOISE_EXPONENT = 0.75
_UINT32_MAX = 2**32 - 1


def compute_subsampling_thresholds(frequencies: Ints, sample: float) -> Array:
    """Return each word's probability of being retained by subsampling, scaled to uint32."""
    ratio = sample * frequencies.sum() / frequencies if sample else np.ones(len(frequencies))
    return np.asarray((np.minimum(np.sqrt(ratio) + ratio, 1) * _UINT32_MAX).astype(np.uint32))


def build_alias_table(weights: Floats) -> Array:
    """Return Walker's alias table, of shape (len(weights), 2): a uint32 threshold and an alias per word."""
    thresholds = (weights * len(weights) / weights.sum()).tolist()
    aliases = list(range(len(thresholds)))
    underfull = [word for word, threshold in enumerate(thresholds) if threshold < 1]
    overfull = [word for word, threshold in enumerate(thresholds) if threshold >= 1]
    while underfull and overfull:
        word = underfull.pop()
        aliases[word] = overfull[-1]
        thresholds[overfull[-1]] -= 1 - thresholds[word]
        if thresholds[overfull[-1]] < 1:
            underfull.append(overfull.pop())
    return np.column_stack([np.clip(thresholds, 0, 1) * _UINT32_MAX, aliases]).astype(np.uint32)


def _fit_word2vec(training: TrainingContext, is_cbow: bool) -> FitResult:
    settings = training.settings
    corpus = training.filter_corpus()
    thresholds = compute_subsampling_thresholds(corpus.frequencies, settings.sample)
    alias_table = build_alias_table(corpus.frequencies**NOISE_EXPONENT)
    inputs = training.initialize_weights(0, 1 / settings.dim)
    outputs = allocate_padded(training.vocabulary_size, settings.dim)
    # CBOW's inputs are context words. Skip-gram's pairs are symmetric, so its inputs serve as center words.
    center, context = (outputs, inputs) if is_cbow else (inputs, outputs)
    result = FitResult(center[:, : settings.dim], context[:, : settings.dim])
    cost_per_token = inputs.shape[1] * settings.window * (settings.negatives + 1)
    blocks = split_range(len(corpus.ids), int(np.clip(200_000_000 // cost_per_token, 200, 60_000)))
    step_count = settings.epochs * len(blocks)
    rng = np.random.default_rng(settings.seed)
    schedule = (blocks[index] for _ in range(settings.epochs) for index in rng.permutation(len(blocks)))

    def train_block(task: tuple[int, slice]) -> tuple[float, int]:
        step, block = task
        state = create_random_state(settings.seed, step)
        ids = corpus.ids[block]
        windows = sample_windows(ids, thresholds, alias_table, settings.negatives, settings.window, state)
        return train_windows(*windows, inputs, outputs, settings.rate * (1 - step / step_count), is_cbow)

    recent_losses: deque[tuple[float, int]] = deque(
        maxlen=max(step_count // 100, 10_000 // blocks[0].stop, 1)
    )
    # Threads update the shared vectors without locks (Hogwild). On a small corpus they would only collide.
    threads = settings.threads if len(blocks) > 2 else 1
    for step, block_loss in enumerate(map_lazily(train_block, enumerate(schedule), threads), 1):
        recent_losses.append(block_loss)
        loss = sum(total for total, _ in recent_losses) / max(sum(count for _, count in recent_losses), 1)
        training.progress.report_step(Message("Training"), step / step_count)
        training.raise_if_diverged(loss, initial_loss=(settings.negatives + 1) * np.log(2))
        training.report_snapshot(lambda: result, step / step_count, loss)
        if training.progress.is_finishing:
            break
    return result


def _get_defaults(token_count: int) -> dict[str, float]:
    # A small corpus needs more epochs and less subsampling.
    epochs = int(np.clip(5 * (5e6 / token_count) ** 0.5, 5, 200))
    sample = 1e-4 if token_count > 2_000_000 else float(np.clip(round(5 / token_count, 3), 1e-3, 1))
    return {"window": 5, "negatives": 5, "sample": sample, "rate": 0.05, "epochs": epochs}


SKIPGRAM = TrainingMethod(partial(_fit_word2vec, is_cbow=False), _get_defaults)
CBOW = TrainingMethod(partial(_fit_word2vec, is_cbow=True), _get_defaults)
