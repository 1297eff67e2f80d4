"""Ratios of co-occurrence probabilities, and GloVe's weighting function and loss."""

from collections.abc import Iterator

from scripts.tours.step import Demo, TourStep, create_text_step
from wordscope.app.model.record import replace_fields
from wordscope.app.model.states.counts import RatiosState
from wordscope.app.model.states.training import TrainingState
from wordscope.app.model.view import SAMPLE_CORPUS_NAME
from wordscope.core.analysis.counts.glove_loss import compute_loss_terms
from wordscope.core.analysis.counts.ratios import compute_ratios, fit_log_ratios

_LOG_RATIO = r"$u_x^\top(v_a-v_b)\approx\log\frac{P(x \mid a)}{P(x \mid b)}$"
_LOSS = r"$$J=\sum_{i,j} f(X_{ij})\left(v_i^\top u_j+b_i+\tilde b_j-\log X_{ij}\right)^2$$"


def generate_steps(demo: Demo) -> Iterator[TourStep]:
    embedding = demo.load_asset("vectors")
    a, b = demo.select_example(("ice", "steam"), ("国王", "王后"))
    probes = demo.select_example(["solid", "gas", "water"], ["王国", "她", "法国"])
    state = RatiosState(pair=f"{a} {b}", probes=" ".join(probes))
    high, low, neutral = (
        probe.ratio or 0 for probe in compute_ratios(embedding.counts, a, b, probes).probes[:3]
    )
    yield TourStep(
        demo.create_view(state, maximized="table", selected_word=probes[0]),
        (
            "Ratios of co-occurrence probabilities",
            rf"For $a$ = *{a}* and $b$ = *{b}*, $P(x \mid a)/P(x \mid b)$ is {high:.1f} for "
            f"*{probes[0]}* and {low:.2f} for *{probes[1]}*. For *{probes[2]}*, related to both, it is "
            f"{neutral:.1f}: shared contexts cancel.",
            "add the probe cold.",
        ),
        (
            "共现概率之比",
            rf"取 $a$ 为“{a}”、$b$ 为“{b}”，$P(x \mid a)/P(x \mid b)$ 对“{probes[0]}”是 {high:.1f}，"
            f"对“{probes[1]}”是 {low:.2f}；“{probes[2]}”与两者都相关，比值是 {neutral:.1f}："
            "共有的上下文被约掉了。",
            "再加一个探测词“母亲”。",
        ),
        {
            "the first probe is related to a": high > 4,
            "the second probe is related to b": 0 < low < 1 / 4,
            "the ratio of the third is near 1": 2 / 3 < neutral < 3 / 2,
        },
    )

    correlation = fit_log_ratios(embedding, embedding.counts, a, b).correlation or 0
    yield TourStep(
        demo.create_view(state, maximized="plot", selected_word=probes[0]),
        (
            "Log ratios become offsets",
            f"GloVe fits {_LOG_RATIO}. The demo is word2vec, yet it shows the same tendency: correlation "
            f"{correlation:.2f}.",
            "compare king and queen.",
        ),
        (
            "对数比值变成偏移",
            f"GloVe 拟合 {_LOG_RATIO}。演示模型虽然是 word2vec，也有这种倾向：相关系数为 {correlation:.2f}。",
            "比较“战争”和“音乐”。",
        ),
        {"the correlation is positive": correlation > 0.4},
    )

    yield create_text_step(
        (
            "GloVe's loss",
            f"Weighted least squares over the counts $X_{{ij}}$:\n\n{_LOSS}\n\n"
            "- A dot product, plus two biases, should equal the **log count**.\n"
            "- The weight $f$ is zero for pairs that never co-occur, so only non-zero cells cost time.",
        ),
        (
            "GloVe 的损失函数",
            f"在共现计数 $X_{{ij}}$ 上做加权最小二乘：\n\n{_LOSS}\n\n"
            "- 点积加上两个偏置，应当等于**计数的对数**。\n"
            "- 从未共现的词对，权重 $f$ 为零，所以只需计算非零的单元格。",
        ),
    )

    rare_word, frequent_word = demo.select_example(("solid", "snow"), ("她", "王国"))
    terms = compute_loss_terms(embedding, embedding.counts, a, [rare_word, frequent_word], state.x_max)
    rare = terms[rare_word]
    frequent = terms[frequent_word]
    yield TourStep(
        demo.create_view(
            replace_fields(state, plot_kind="weighting"), maximized="plot", selected_word=rare_word
        ),
        (
            "The weighting function",
            f"Small counts are noisy: *{rare_word}* co-occurs with *{a}* {rare.count:.0f} times, for weight "
            f"{rare.weight:.2f}. Large ones are capped: *{frequent_word}* does {frequent.count:,.0f} "
            f"times, for weight {frequent.weight:.0f}.",
            "lower x max.",
        ),
        (
            "权重函数",
            f"小计数噪声大：“{rare_word}”与“{a}”共现 {rare.count:.0f} 次，权重是 {rare.weight:.2f}。"
            f"大计数的权重有上限：“{frequent_word}”与它共现 {frequent.count:,.0f} 次，权重也只有 "
            f"{frequent.weight:.0f}。",
            "把“x 上限”调小。",
        ),
        {"x_max lies between the counts": rare.count < state.x_max < frequent.count},
    )

    vocabulary = demo.load_asset("corpus", SAMPLE_CORPUS_NAME).vocabulary
    yield TourStep(
        demo.create_view(TrainingState(method="glove", monitored_words=state.pair), selected_word=a),
        (
            "Train GloVe yourself",
            "GloVe counts the corpus once, then minimises that loss over the matrix. Like word2vec, it "
            "learns a centre and a context vector per word.",
            "press Train, then test the result in Ratios, under Counts.",
        ),
        (
            "自己训练 GloVe",
            "GloVe 只统计一遍语料，然后在共现矩阵上最小化这个损失。"
            "和 word2vec 一样，它为每个词学出中心词向量和上下文向量。",
            "点击“训练”，再到“计数”里的“概率比”检验结果。",
        ),
        {"the corpus has the pair": a in vocabulary and b in vocabulary},
    )
