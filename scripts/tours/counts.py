"""Co-occurrence and term-document matrices, reweighting, the truncated SVD and COALS."""

from collections.abc import Iterator

import numpy as np

from scripts.tours.step import Demo, TourStep, list_words
from wordscope.app.model.bundled import COALS_NAME
from wordscope.app.model.record import replace_fields
from wordscope.app.model.states.counts import CooccurrenceState, CountingState, SpectrumState
from wordscope.app.model.states.map import MapState
from wordscope.app.model.view import SAMPLE_CORPUS_NAME
from wordscope.core.analysis.counts.contexts import decompose_row_norm, find_row_neighbors, reweight_counts
from wordscope.core.analysis.counts.spectrum import compute_spectrum
from wordscope.core.analysis.counts.submatrix import extract_submatrix
from wordscope.core.analysis.counts.trace import split_sentences_into_lines
from wordscope.core.corpus.reader import corpus_of
from wordscope.core.counts.counting import build_count_table, count, count_by_document
from wordscope.core.counts.reweighting import ReweightingOptions
from wordscope.core.embedding.queries import neighbors
from wordscope.core.utils.arrays import Floats, normalize_rows

_PPMI = ReweightingOptions(ppmi=True)
_PPMI_FORMULA = r"$\max\left(0,\log\frac{P(w,c)}{P(w)P(c)}\right)$"


def generate_steps(demo: Demo) -> Iterator[TourStep]:
    yield from _generate_counting_steps(demo)
    yield from _generate_reweighting_steps(demo)
    yield from _generate_factorization_steps(demo)


def _generate_counting_steps(demo: Demo) -> Iterator[TourStep]:
    text, cat, dog = demo.select_example(
        ("The cat drinks milk. The dog drinks water.", "cat", "dog"),
        ("那 猫 喝 牛奶。那 狗 喝 水。", "猫", "狗"),
    )
    tiny_corpus = corpus_of(split_sentences_into_lines(text))
    table = build_count_table(tiny_corpus, [cat, dog, *tiny_corpus.vocabulary.words], 1, "flat")
    cat_row, dog_row = table[:2]
    state = CountingState(text=text, window=1, step_count=tiny_corpus.token_count - 2)
    yield TourStep(
        demo.create_view(state, selected_word=dog),
        (
            "Count co-occurrences",
            "A window slides along the text, and each centre word's row counts its context words. The rows "
            f"of *{cat}* and *{dog}* are equal, though the two never co-occur.",
            "step to the end, then widen the window.",
        ),
        (
            "统计共现次数",
            "窗口沿着文本滑动，每个中心词所在的行记下它的上下文词。"
            f"“{cat}”和“{dog}”从未共现，两行却完全一样。",
            "一步步数到结尾，再把窗口加宽。",
        ),
        {"the rows are equal": (cat_row == dog_row).all(), "the words never co-occur": cat_row[1] == 0},
    )

    corpus = demo.load_asset("corpus", SAMPLE_CORPUS_NAME)
    words, word, similar_word, related_word = demo.select_example(
        ("cat dog king queen prince ice steam", "king", "queen", "castle"),
        ("猫 狗 钢琴 小提琴 音乐 冰 蒸汽", "钢琴", "小提琴", "音乐"),
    )
    window_neighbor = find_row_neighbors(reweight_counts(count(corpus), _PPMI), word)[0].word
    yield TourStep(
        demo.create_view(
            CooccurrenceState(words=words), hidden=["context_chart"], selected_word=word, ignored_corpus=""
        ),
        (
            "The word-word matrix finds similar words",
            f"Over a corpus of {corpus.token_count:,} tokens, each row is already a word vector. The nearest "
            f"to *{word}* is *{window_neighbor}*, which occurs in the same contexts.",
            "click a cell to read the passages that it counts.",
        ),
        (
            "词-词矩阵找出相似的词",
            f"统计 {corpus.token_count:,} 个词元的语料之后，共现矩阵的每一行已经是一个词向量。"
            f"“{word}”的最近邻是“{window_neighbor}”，两者出现在同样的上下文里。",
            "点击一个单元格，读读它对应的原文。",
        ),
        {"the nearest neighbor is similar": window_neighbor == similar_word},
    )

    document_counts = count_by_document(corpus)
    document_count = len(document_counts.contexts.words)
    topic_neighbor = find_row_neighbors(reweight_counts(document_counts, _PPMI), word)[0].word
    yield TourStep(
        demo.create_view(
            CooccurrenceState(words=words, by_document=True),
            hidden=["context_chart"],
            selected_word=word,
            ignored_corpus="",
        ),
        (
            "The term-document matrix finds topics",
            f"Now each of the {document_count} lines is a document, as in LSA. The nearest to *{word}* "
            f"becomes *{topic_neighbor}*: not a similar word, but a **related** one.",
            "switch between By word and By document.",
        ),
        (
            "词-文档矩阵找出主题",
            f"现在把语料的每一行当作一篇文档，共 {document_count} 篇，这正是 LSA 的做法。"
            f"“{word}”的最近邻变成了“{topic_neighbor}”：词义不相似，但**主题相关**。",
            "在“按词”和“按文档”之间切换。",
        ),
        {"the nearest neighbor is related": topic_neighbor == related_word},
    )


def _generate_reweighting_steps(demo: Demo) -> Iterator[TourStep]:
    words, word, unrelated_word, related_word = demo.select_example(
        ("the of and ice snow water hockey", "ice", "skin", "water"),
        ("的 在 和 钢琴 小提琴 演奏 音乐", "钢琴", "手", "演奏"),
    )
    function_word = words.split()[0]
    raw_counts = demo.load_asset("vectors").counts
    log_counts = reweight_counts(raw_counts, ReweightingOptions(log=True))
    ppmi_counts = reweight_counts(raw_counts, _PPMI)
    raw_fraction, log_fraction, ppmi_fraction = (
        decompose_row_norm(counts, word).function_word_fraction
        for counts in (raw_counts, log_counts, ppmi_counts)
    )
    cosine = {match.word: match.score for match in find_row_neighbors(raw_counts, word)}[unrelated_word]
    yield TourStep(
        demo.create_view(CooccurrenceState(words=words, ppmi=False), selected_word=word),
        (
            "Function words dominate raw counts",
            f"In Wikipedia, words such as *{function_word}* hold {raw_fraction:.0%} of the squared norm of "
            f"the row of *{word}*. So all rows are similar: even *{unrelated_word}* has cosine {cosine:.2f}.",
            "tick Drop function words.",
        ),
        (
            "虚词主导原始计数",
            f"在维基百科里，“{function_word}”这类虚词占了“{word}”这一行范数平方的 {raw_fraction:.0%}。"
            f"于是各行都很相似：连“{unrelated_word}”与它的余弦都有 {cosine:.2f}。",
            "勾选“去掉虚词”。",
        ),
        {"function words dominate": raw_fraction > 0.8, "the cosine is high": cosine > 0.9},
    )
    yield TourStep(
        demo.create_view(CooccurrenceState(words=words, ppmi=False, log=True), selected_word=word),
        (
            "Reweight the counts",
            rf"With $\log(1+x)$, function words fall to {log_fraction:.0%}, and *{related_word}* becomes the "
            "nearest neighbour. A cap, or weighting by distance, also helps.",
            "go back to Counts, and set Cap under Options.",
        ),
        (
            "对计数重新加权",
            rf"取 $\log(1+x)$ 之后，虚词的占比降到 {log_fraction:.0%}，最近邻变成了“{related_word}”。"
            "给计数设上限，或按距离加权，也有帮助。",
            "切回“计数”，再在“选项”里设置“计数上限”。",
        ),
        {
            "the fraction falls": log_fraction < raw_fraction / 2,
            "the nearest neighbor is related": find_row_neighbors(log_counts, word)[0].word == related_word,
        },
    )
    first_word, second_word = list_words(find_row_neighbors(ppmi_counts, word, 2))
    yield TourStep(
        demo.create_view(CooccurrenceState(words=words), selected_word=word),
        (
            "Positive pointwise mutual information",
            f"{_PPMI_FORMULA} compares a count with chance. Function words fall to {ppmi_fraction:.0%}, and "
            f"*{first_word}* and *{second_word}* are nearest.",
            "show the formulas, and click a cell to see its calculation.",
        ),
        (
            "正点互信息",
            f"{_PPMI_FORMULA} 把共现次数与相互独立时的期望相比。虚词的占比降到 {ppmi_fraction:.0%}，"
            f"最近邻是“{first_word}”和“{second_word}”。",
            "显示公式，再点击一个单元格，看它的计算过程。",
        ),
        {"the fraction falls further": ppmi_fraction < log_fraction / 2},
    )


def _generate_factorization_steps(demo: Demo) -> Iterator[TourStep]:
    ppmi_counts = reweight_counts(demo.load_asset("vectors").counts, _PPMI)
    rank = 3
    words = demo.select_example("king queen ice water piano violin", "国王 王后 银行 贷款 钢琴 小提琴")
    rows = ppmi_counts.vocabulary.resolve_words(words.split())[0]
    matrix = extract_submatrix(ppmi_counts, rows).values
    retained_fraction = compute_spectrum(matrix).compute_approximation(rank).retained_fraction
    state = SpectrumState(words=words, rank=rank)
    selected_word = words.split()[2]
    yield TourStep(
        demo.create_view(state, hidden=["plot", "vector_plot"], selected_word=selected_word),
        (
            "The singular value decomposition",
            r"Any matrix is a product $U\Sigma V^\top$. "
            f"Keep the {rank} largest of the {len(matrix)} singular "
            rf"values in $\Sigma$, with their columns of $U$ and rows of $V^\top$.",
            "move Rank k.",
        ),
        (
            "奇异值分解",
            r"任何矩阵都能写成 $U\Sigma V^\top$。"
            rf"在 $\Sigma$ 的 {len(matrix)} 个奇异值里保留最大的 {rank} 个，"
            r"以及 $U$ 中对应的列、$V^\top$ 中对应的行。",
            "拖动“秩 k”。",
        ),
        {"every word is counted": len(rows) == len(words.split())},
    )
    yield TourStep(
        demo.create_view(state, hidden=["plot", "heatmaps.1", "heatmaps.2"], selected_word=selected_word),
        (
            "The rows of U are word vectors",
            f"Each word keeps {rank} numbers: its row of $U$. Words of one topic get similar rows. "
            "The plot shows the first two columns.",
            "add the words bank and money.",
        ),
        (
            "U 的每一行是一个词向量",
            f"每个词只留下 {rank} 个数，就是它在 $U$ 中的那一行。同一主题的词，行也相似。图中画的是前两列。",
            "再加上“冰”和“水”。",
        ),
        {"each word is nearest to the other of its topic": _has_paired_rows(matrix, rank)},
    )
    yield TourStep(
        demo.create_view(
            replace_fields(state, figure="approximation"),
            hidden=["plot", "heatmaps.2"],
            selected_word=selected_word,
        ),
        (
            "A low-rank approximation",
            r"The product $U_k\Sigma_k V_k^\top$ is the best approximation of rank $k$. "
            f"At $k={rank}$ it holds "
            f"{retained_fraction:.1%} of the squared Frobenius norm.",
            "lower Rank k, and watch topics vanish.",
        ),
        (
            "低秩近似",
            r"乘积 $U_k\Sigma_k V_k^\top$ 是秩为 $k$ 的最佳近似。"
            f"$k={rank}$ 时，它保留了 Frobenius 范数平方的 "
            f"{retained_fraction:.1%}。",
            "调小“秩 k”，看主题一个个消失。",
        ),
        {"most of the squared norm is retained": retained_fraction > 0.8},
    )

    coals = demo.load_asset("vectors", COALS_NAME)
    settings = coals.info["settings"]
    word = demo.select_example("piano", "钢琴")
    first_word, second_word = list_words(neighbors(coals, word, 2))
    yield TourStep(
        demo.create_view(
            MapState(source="near", neighbor_count=25, show_analogy=False),
            maximized="plot",
            selected_word=word,
            vectors=COALS_NAME,
        ),
        (
            "COALS combines these steps",
            "A ramped window, correlations for counts, negatives set to zero, square roots, then an SVD to "
            f"{coals.dimensions} dimensions. Nearest to *{word}* are *{first_word}* and *{second_word}*.",
            "click a word to see its neighbours.",
        ),
        (
            "COALS：综合以上各步",
            f"窗口按距离加权，计数换成相关系数，负值归零，开平方，再用 SVD 降到 {coals.dimensions} 维。"
            f"“{word}”的最近邻是“{first_word}”和“{second_word}”。",
            "点击一个词，看看它的近邻。",
        ),
        {"the model has these settings": settings["weighting"] == "ramped" and settings["correlation"]},
    )


def _has_paired_rows(matrix: Floats, rank: int) -> bool:
    """Return whether rows 0 and 1, 2 and 3, ... of the truncated U have a cosine above 0.9."""
    vectors = normalize_rows(np.linalg.svd(matrix)[0][:, :rank])
    return bool((np.vecdot(vectors[::2], vectors[1::2]) > 0.9).all())
