"""Corpus statistics before a training run, and projections of the vectors during it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from wordscope.core.analysis.projection.linear import project_aligned
from wordscope.core.corpus.corpus import Corpus
from wordscope.core.counts.reweighting import select_content_words
from wordscope.core.embedding.embedding import Embedding
from wordscope.core.embedding.examples import filter_by_script, is_mostly_chinese
from wordscope.core.embedding.queries import neighbors
from wordscope.core.embedding.ranking import Match
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.training import prepare_corpus, resolve_settings
from wordscope.core.training.settings import PREVIEW_VOCABULARY_SIZE
from wordscope.core.utils.arrays import Floats, Ints
from wordscope.core.vocabulary import Vocabulary

type WordCategories = Sequence[tuple[str, Sequence[str]]]  # (name, words)

MAX_MONITORED_WORDS = 8
# Training does not use these labels; they show whether it separates the categories.
_DEFAULT_CATEGORIES = {
    Message("numbers"): "three four five six seven eight nine ten twelve twenty",
    Message("months"): "january february april june july august september october november december",
    Message("countries"): "france germany italy spain russia china japan india egypt canada",
    Message("colours"): "red green blue yellow white black brown orange grey purple",
    Message("family"): "father mother son daughter brother sister wife husband uncle parents",
    Message("science"): "energy atoms electron chemical acid carbon oxygen hydrogen molecules gas",
    Message("animals"): "dog cat horse cow sheep pig wolf fox bear lion",
    Message("music"): "music song band orchestra piano violin guitar drum composer singer",
    Message("food"): "bread cheese milk butter eggs meat soup rice sugar fruit",
}
_CHINESE_CATEGORIES = {
    Message("countries"): "法国 德国 意大利 西班牙 俄罗斯 中国 日本 印度 英国 加拿大",
    Message("family"): "父亲 母亲 儿子 女儿 哥哥 姐姐 妻子 丈夫 男孩 女孩",
    Message("science"): "固体 液体 气体 蒸汽 能量 原子 电子 分子 温度 压力",
    Message("animals"): "狗 猫 马 牛 羊 狼 狐狸 兔子 老鼠 狮子",
    Message("music"): "音乐 歌曲 乐队 钢琴 小提琴 吉他 乐器 演奏 作曲家 歌手",
    Message("food"): "面包 蛋糕 牛奶 鸡蛋 面粉 米饭 面条 糖 汤 水果",
}
_MIN_CATEGORY_SIZE = 4
_MAX_CATEGORY_SIZE = 40
_MAX_CATEGORIES = 5  # A two-dimensional projection cannot separate more.
_FALLBACK_WORD_COUNT = 80
_SUGGESTED_WORDS = ("king", "water", "three", "music", "北京", "大学", "大學", "电影", "電影", "足球")
_SUGGESTION_COUNT = 4


@dataclass(frozen=True, eq=False)
class TrainingPlan:
    corpus: Corpus
    settings: dict[str, Any]  # Every setting that the method uses.
    vocabulary_size: int
    coverage: float  # The fraction of corpus tokens that are in the vocabulary.
    initial_embedding: Embedding  # Random vectors, like those that initialize word2vec and GloVe.
    suggested_words: list[str]
    frequency_curve: Floats  # Points (log10 rank, log10 count).


def create_training_plan(
    corpus: Corpus, method: str, progress: Progress | None = None, **overrides: Any
) -> TrainingPlan:
    """Describe a run of `method` on `corpus`, dropping the `overrides` that it does not use."""
    settings = resolve_settings(corpus, method, **overrides)
    corpus = prepare_corpus(corpus, settings, progress or Progress())
    vocabulary_size = corpus.count_frequent_words(settings["min_count"])
    vocabulary = Vocabulary(corpus.vocabulary.words[: min(max(vocabulary_size, 1), PREVIEW_VOCABULARY_SIZE)])
    rng = np.random.default_rng(settings["seed"])
    vectors = rng.random((len(vocabulary), 50), np.float32) - np.float32(0.5)
    words = [
        word for word in filter_by_script(vocabulary.words, _SUGGESTED_WORDS) if word in vocabulary.index
    ]
    words += select_content_words(vocabulary, _SUGGESTION_COUNT)
    ranks = np.unique(np.geomspace(1, len(corpus.vocabulary), 300).round().astype(int))
    return TrainingPlan(
        corpus,
        settings,
        vocabulary_size,
        float(corpus.frequencies[:vocabulary_size].sum() / corpus.token_count),
        Embedding(vocabulary, vectors),
        list(dict.fromkeys(words))[:_SUGGESTION_COUNT],
        np.log10(np.column_stack([ranks, corpus.frequencies[ranks - 1]])),
    )


@dataclass(frozen=True, eq=False)
class TrainingFrame:
    words: list[str]
    points: Floats
    category_names: list[str]  # Empty if `words` are the most frequent words.
    category_indices: Ints  # Each word's index in `category_names`.
    neighbors: dict[str, list[Match]]  # For each monitored word in the vocabulary.
    unknown_words: list[str]


def _select_category_rows(vocabulary: Vocabulary, categories: WordCategories) -> dict[str, list[int]]:
    """Return the rows of `categories`, falling back to the default categories and then to frequent words."""
    texts = _CHINESE_CATEGORIES if is_mostly_chinese(vocabulary.words) else _DEFAULT_CATEGORIES
    default_categories = [(name, words.split()) for name, words in texts.items()]
    for candidates, min_category_count in ((categories, 2), (default_categories, 3)):
        resolved = {
            name: vocabulary.resolve_words(words[:_MAX_CATEGORY_SIZE])[0] for name, words in candidates
        }
        resolved = {name: rows for name, rows in resolved.items() if len(rows) >= _MIN_CATEGORY_SIZE}
        if len(resolved) >= min_category_count:
            return dict(islice(resolved.items(), _MAX_CATEGORIES))
    content_words = select_content_words(vocabulary, _FALLBACK_WORD_COUNT)
    return {"": vocabulary.resolve_words(content_words or vocabulary.words[:_FALLBACK_WORD_COUNT])[0]}


class TrainingMonitor:
    """Creates a sequence of frames, each rotated to match the previous one."""

    def __init__(self) -> None:
        self._last_frame: TrainingFrame | None = None

    def create_frame(
        self, embedding: Embedding, monitored_words: Sequence[str], categories: WordCategories = ()
    ) -> TrainingFrame:
        """Project the words of `categories` and find the neighbors of `monitored_words`."""
        preview_vocabulary = embedding.limit_vocabulary(PREVIEW_VOCABULARY_SIZE).vocabulary
        category_rows = _select_category_rows(preview_vocabulary, categories)
        rows = np.concatenate(list(category_rows.values()))
        words = embedding.vocabulary.get_words(rows)
        previous_points = None
        if self._last_frame and self._last_frame.words == words:
            words = self._last_frame.words  # Callers detect unchanged words by identity.
            previous_points = self._last_frame.points
        monitored_rows, unknown_words = embedding.vocabulary.resolve_words(
            monitored_words[:MAX_MONITORED_WORDS]
        )
        self._last_frame = TrainingFrame(
            words,
            project_aligned(embedding.vectors[rows], previous_points),
            [name for name in category_rows if name],
            np.repeat(np.arange(len(category_rows)), list(map(len, category_rows.values()))),
            {
                embedding.words[row]: neighbors(embedding, embedding.words[row], 8)
                if embedding.norms[row]
                else []
                for row in monitored_rows
            },
            unknown_words,
        )
        return self._last_frame
