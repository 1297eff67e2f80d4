"""One update of skip-gram, negative sampling, CBOW, why a word has two vectors, and a real training run."""

from collections.abc import Iterator

import numpy as np

from scripts.tours.step import Demo, TourStep, create_text_step, list_words
from wordscope.app.model.examples import create_start_view
from wordscope.app.model.record import replace_fields
from wordscope.app.model.states.map import MapState
from wordscope.app.model.states.training import SkipGramState, TrainingState
from wordscope.app.model.view import SAMPLE_CORPUS_NAME
from wordscope.app.panels.training.skipgram.panel import create_trace_options
from wordscope.core.analysis.counts.trace import split_sentences_into_lines
from wordscope.core.analysis.word2vec_trace import Word2VecTrace
from wordscope.core.corpus.reader import corpus_of
from wordscope.core.embedding.queries import neighbors
from wordscope.core.utils.arrays import normalize_rows

_SOFTMAX = r"$$P(o \mid c)=\frac{\exp(u_o^\top v_c)}{\sum_{w}\exp(u_w^\top v_c)}$$"
_GRADIENT = r"$u_o-\mathrm{E}[u_w]$"


def _create_trace(state: SkipGramState) -> Word2VecTrace:
    options = create_trace_options(state)
    return Word2VecTrace(corpus_of(split_sentences_into_lines(state.text)), options)


def generate_steps(demo: Demo) -> Iterator[TourStep]:
    yield create_text_step(
        (
            "word2vec learns by predicting",
            "Each word has a **centre vector** $v$ and a **context vector** $u$. Skip-gram predicts each "
            f"context word $o$ from the centre word $c$:\n\n{_SOFTMAX}\n\n"
            r"It starts from random vectors, and lowers $-\log P(o \mid c)$ one pair at a time.",
        ),
        (
            "word2vec 靠预测来学习",
            "每个词有一个**中心词向量** $v$ 和一个**上下文向量** $u$。\n"
            f"Skip-gram 用中心词 $c$ 预测每个上下文词 $o$：\n\n{_SOFTMAX}\n\n"
            r"它从随机向量出发，每次取一个词对，降低 $-\log P(o \mid c)$。",
        ),
    )
    state = create_start_view(demo.language).panels.skipgram
    yield from _generate_update_steps(demo, state)
    yield from _generate_variant_steps(demo, state)
    yield _create_role_step()

    corpus = demo.load_asset("corpus", SAMPLE_CORPUS_NAME)
    words = demo.select_example(["ice", "king", "cat"], ["冰", "国王", "猫"])
    yield TourStep(
        demo.create_view(TrainingState(monitored_words=" ".join(words)), selected_word=words[0]),
        (
            "Train it yourself",
            "The same update, in more dimensions, over a corpus. "
            f"Even {corpus.token_count:,} tokens teach it "
            "something.",
            "press Train, and watch clusters form.",
        ),
        (
            "自己训练一次",
            f"同样的更新，换成更高的维数和整份语料。哪怕只有 {corpus.token_count:,} 个词元，它也能学到东西。",
            "点击“训练”，看词语怎样聚成簇。",
        ),
        {"the corpus has the monitored words": all(word in corpus.vocabulary for word in words)},
    )


def _generate_update_steps(demo: Demo, state: SkipGramState) -> Iterator[TourStep]:
    trace = _create_trace(state)
    step = trace.replay_step(0)
    center = trace.words[step.input_rows[0]]
    context = trace.words[step.output_rows[step.target_slot]]
    probability = step.probabilities[step.target_slot]
    yield TourStep(
        demo.create_view(state),
        (
            "One pair, step by step",
            f"The centre is *{center}*, and the context word *{context}*. The softmax of the dot products "
            f"gives it {probability:.0%}, so the loss is {step.loss:.2f}.",
            "step through the dot products, the loss and the update.",
        ),
        (
            "一个词对，逐步计算",
            f"中心词是“{center}”，上下文词是“{context}”。点积经过 softmax，给它的概率是 {probability:.0%}，"
            f"所以损失是 {step.loss:.2f}。",
            "依次查看点积、损失和更新。",
        ),
        {"the loss is the negative log probability": np.isclose(step.loss, -np.log(probability))},
    )

    updated_loss = trace.compute_updated_step(step).loss
    yield TourStep(
        demo.create_view(replace_fields(state, phase="gradient")),
        (
            "Observed minus expected",
            f"$v_c$ moves along {_GRADIENT}: towards the observed context vector, and away from the expected "
            f"one. The loss falls to {updated_loss:.2f}.",
            "drag a vector, and watch the arrows.",
        ),
        (
            "观测值减去期望值",
            f"$v_c$ 沿 {_GRADIENT} 移动：靠近观测到的上下文向量，远离期望的上下文向量。"
            f"损失降到 {updated_loss:.2f}。",
            "拖动一个向量，观察箭头的变化。",
        ),
        {"the loss falls": updated_loss < step.loss},
    )

    cat, dog = demo.select_example(("cats", "dogs"), ("小猫", "小狗"))
    vectors = normalize_rows(trace.apply_update(trace.replay_step(len(trace) - 1))[0])
    cosines = vectors @ vectors.T
    cosine = cosines[trace.words.index(cat), trace.words.index(dog)]
    yield TourStep(
        demo.create_view(replace_fields(state, step=len(trace) - 1, phase="update"), hidden=["score_chart"]),
        (
            "Same contexts, same vector",
            f"After {len(trace):,} updates, the centre vectors of *{cat}* and *{dog}* have cosine "
            f"{cosine:.2f}. They never co-occur, but they predict the same words.",
            "press Play to see the run from the start.",
        ),
        (
            "上下文相同，向量就相同",
            f"更新 {len(trace):,} 次之后，“{cat}”和“{dog}”的中心词向量余弦是 {cosine:.2f}。"
            "它们从未共现，却要预测同样的词。",
            "点击“播放”，从头看一遍。",
        ),
        {
            "the vectors are nearly parallel": cosine > 0.95,
            "no other two vectors are similar": np.count_nonzero(np.triu(cosines, 1) > 0.5) == 1,
        },
    )


def _generate_variant_steps(demo: Demo, state: SkipGramState) -> Iterator[TourStep]:
    negative_state = replace_fields(state, objective="negative", phase="gradient")
    negative_count = len(_create_trace(negative_state).replay_step(0).output_rows) - 1
    word_count = len(demo.load_asset("vectors"))
    yield TourStep(
        demo.create_view(negative_state),
        (
            "Negative sampling",
            f"A softmax over the demo's {word_count:,} words is slow. Instead, raise "
            rf"$\sigma(u_o^\top v_c)$, and lower it for {negative_count} words drawn at random.",
            "change Negative samples, under Options.",
        ),
        (
            "负采样",
            f"对演示模型的 {word_count:,} 个词做 softmax 太慢了。改为提高 "
            rf"$\sigma(u_o^\top v_c)$，同时对随机抽到的 {negative_count} 个词压低它。",
            "在“选项”里改变负样本的个数。",
        ),
        {"every negative sample is used": negative_count == state.negative_count},
    )

    cbow_state = replace_fields(state, architecture="cbow", step=1, phase="gradient")
    input_count = len(_create_trace(cbow_state).replay_step(cbow_state.step).input_rows)
    yield TourStep(
        demo.create_view(cbow_state),
        (
            "CBOW predicts the other way",
            f"The mean of the {input_count} context words predicts the centre: "
            "one update for a whole window. "
            "The demo was trained this way.",
            "click another centre word in the sentence.",
        ),
        (
            "CBOW 反过来预测",
            f"用 {input_count} 个上下文词的平均来预测中心词：整个窗口只更新一次。演示模型就是这样训练的。",
            "在句子里点击另一个中心词。",
        ),
        {"the demo is CBOW": demo.load_asset("vectors").info["method"] == "cbow"},
    )

    shared_state = replace_fields(state, has_shared_vectors=True, phase="gradient")
    yield TourStep(
        demo.create_view(shared_state),
        (
            "Why two vectors a word",
            r"With one, the softmax contains $v_c^\top v_c$: a quadratic term, which makes a word predict "
            "itself. With two, each score is linear in each vector.",
            "untick One vector a word, under Options.",
        ),
        (
            "为什么每个词要两个向量",
            r"只用一个向量，softmax 里就会出现二次项 $v_c^\top v_c$，词会倾向于预测它自己。"
            "用两个向量，每个得分对每个向量都是线性的。",
            "在“选项”里改回每个词两个向量。",
        ),
        {"there is a quadratic term": _create_trace(shared_state).replay_step(0).quadratic_slots},
    )


def _create_role_step() -> TourStep:
    demo = Demo("en")  # The Chinese demo stores only the average of the two vectors.
    embedding = demo.load_asset("vectors")
    state = MapState(source="near", neighbor_count=20, show_analogy=False)
    center_words, context_words = (
        set(list_words(neighbors(embedding.using(role), "ice", state.neighbor_count)))
        for role in ("centre", "context")
    )
    shared_count = len(center_words & context_words)
    return TourStep(
        demo.create_view(state, maximized="plot", selected_word="ice", role="context"),
        (
            "Both vectors carry meaning",
            f"These are the {state.neighbor_count} neighbours of *ice* by context vectors; {shared_count} "
            "are also its neighbours by centre vectors. By default the two vectors are averaged.",
            "switch among Average, Centre and Context.",
        ),
        (
            "两个向量都带有词义",
            f"这是英文模型里 *ice* 按上下文向量的 {state.neighbor_count} 个近邻，其中 {shared_count} 个"
            "也是它按中心词向量的近邻。默认使用两个向量的平均。",
            "在“平均”“中心词”和“上下文”之间切换。",
        ),
        {"the neighbors partly overlap": 1 < shared_count < state.neighbor_count},
    )
