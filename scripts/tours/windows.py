"""Window classification, from a worked example with nine weights to the demo's neural tagger."""

from collections.abc import Iterator

import numpy as np

from scripts.tours.step import Demo, TourStep
from wordscope.app.model.bundled import COALS_NAME
from wordscope.app.model.record import replace_fields
from wordscope.app.model.states.ner import (
    InspectorState,
    RegionsState,
    TaggerRequest,
    TaggerTrainingState,
    WindowExampleState,
)
from wordscope.app.model.view import SAMPLE_SENTENCES_NAME
from wordscope.core.tagging.data.sentences import split_train_validation
from wordscope.core.tagging.inspection.regions import compute_decision_regions
from wordscope.core.tagging.inspection.token_inspection import inspect_token
from wordscope.core.tagging.inspection.worked_example import explain_example_window
from wordscope.core.tagging.model.training import sweep_radius

_EPOCHS = 20


def generate_steps(demo: Demo) -> Iterator[TourStep]:
    yield from _generate_example_steps(demo)
    yield from _generate_inspector_steps(demo)
    yield from _generate_architecture_steps(demo)


def _generate_example_steps(demo: Demo) -> Iterator[TourStep]:
    example = explain_example_window()
    word_count = len(example.inputs)
    logit = example.decompose_logit(1)
    yield TourStep(
        demo.create_view(WindowExampleState()),
        (
            "Concatenate the window",
            f"Is Paris a location? Concatenate the {word_count} word vectors, and give each of the "
            f"{example.inputs.size} features a weight. Each word contributes to the logit: Paris adds "
            f"{logit.contributions[1]:.2f}.",
            "change a weight.",
        ),
        (
            "拼接窗口内的词向量",
            f"“巴黎”是地名吗？把 {word_count} 个词向量拼接起来，"
            f"给这 {example.inputs.size} 个特征各配一个权重。"
            f"每个词对 logit 都有一份贡献，“巴黎”的贡献是 {logit.contributions[1]:.2f}。",
            "改动一个权重。",
        ),
        {"the contribution is that of Paris": example.window[1] == "Paris"},
    )
    yield TourStep(
        demo.create_view(WindowExampleState(), hidden=["waterfall_chart"]),
        (
            "The sigmoid gives a probability",
            f"The contributions and the bias sum to a logit of {logit.total:.2f}. The sigmoid "
            r"$1/(1+e^{-z})$ maps it to a "
            f"probability, here {example.probabilities[1]:.3f}: this is logistic regression.",
            "go back one scene, and lower Bias until the prediction changes.",
        ),
        (
            "sigmoid 给出概率",
            f"各项贡献加上偏置，得到 logit {logit.total:.2f}。"
            r"sigmoid 函数 $1/(1+e^{-z})$ 把它映射为概率，"
            f"这里是 {example.probabilities[1]:.3f}：这就是逻辑回归。",
            "回到上一个场景，调低“偏置”，直到预测结果改变。",
        ),
        {"the prediction is a location": example.chosen == 1},
    )


def _generate_inspector_steps(demo: Demo) -> Iterator[TourStep]:
    tagger = demo.load_asset("tagger")
    text, name, cue, offset = demo.select_example(
        (
            "President Washington visited his mother. She lives in Washington now.",
            "Washington",
            "President",
            -1,
        ),
        ("总统华盛顿看望了母亲。她现在住在华盛顿。", "华盛顿", "总统", -1),
    )
    sentences = tagger.split_text(text)
    token_indices = np.flatnonzero(sentences.token_ids == sentences.words.index(name)).tolist()
    first, second = (inspect_token(tagger, sentences, index).explanation for index in token_indices)
    person_class = tagger.classes.index("B-PER")
    location_class = tagger.classes.index("B-LOC")
    contributions = first.decompose_logit(person_class, location_class).contributions
    cue_contribution = contributions[tagger.radius + offset]
    state = InspectorState(text=text, token_index=token_indices[0])
    yield TourStep(
        demo.create_view(replace_fields(state, contrast_class="B-LOC")),
        (
            "Context disambiguates",
            f"The tagger labels the first *{name}* PER and the second LOC. Of the context words, *{cue}* "
            f"contributes most to the log odds of PER against LOC: {cue_contribution:+.1f}.",
            "change President to Rainy.",
        ),
        (
            "上下文消除歧义",
            f"标注器把第一个“{name}”标为 PER，第二个标为 LOC。"
            f"在上下文词里，“{cue}”对 PER 相对 LOC 的对数几率贡献最大：{cue_contribution:+.1f}。",
            "把“总统”改成“抵达”。",
        ),
        {
            "the tags are PER and LOC": (first.chosen, second.chosen) == (person_class, location_class),
            "the cue contributes most": cue_contribution == np.delete(contributions, tagger.radius).max(),
        },
    )

    text = demo.select_example("Washington won again.", "总统华盛顿看望了母亲。")
    sentences = tagger.split_text(text)
    token_index = sentences.get_tokens(sentences.get_span(0)).index(name)
    explanation = inspect_token(tagger, sentences, token_index).explanation
    probability = explanation.probabilities[person_class]
    person_loss = explanation.compute_loss(person_class)
    location_loss = explanation.compute_loss(location_class)
    yield TourStep(
        demo.create_view(
            InspectorState(text=text, token_index=token_index), hidden=["strip_chart", "waterfall_chart"]
        ),
        (
            "Softmax and cross-entropy",
            f"Softmax gives a distribution over {len(tagger.classes)} classes; B-PER gets {probability:.0%}. "
            r"The loss is $-\log p$ of the gold class: "
            f"{person_loss:.2f} if that is B-PER, {location_loss:.2f} "
            "if it is B-LOC.",
            "click another class.",
        ),
        (
            "softmax 与交叉熵",
            f"softmax 给出 {len(tagger.classes)} 个类别上的概率分布，B-PER 得到 {probability:.0%}。"
            rf"损失是正确类别的 $-\log p$：正确类别是 B-PER 时为 {person_loss:.2f}，是 B-LOC 时为 "
            f"{location_loss:.2f}。",
            "点击另一个类别。",
        ),
        {"a wrong prediction has a higher loss": location_loss > person_loss},
    )


def _generate_architecture_steps(demo: Demo) -> Iterator[TourStep]:
    """Training results vary slightly between processors, so these captions state no scores."""
    dataset = demo.load_asset("labelled", SAMPLE_SENTENCES_NAME)
    training_set, validation_set = split_train_validation(dataset, 0)

    def compute_sweep_scores(request: TaggerRequest) -> list[float]:
        embedding = demo.load_asset("vectors", COALS_NAME)
        scores = sweep_radius(
            training_set, embedding, validation=validation_set, epochs=request.epochs, combine=request.combine
        )
        return [f1 for _, f1 in scores]

    request = TaggerRequest(
        epochs=_EPOCHS,
        vectors_name=demo.get_asset_name(COALS_NAME),  # Smaller than the demo, so a sweep is quicker.
        dataset_name=demo.get_asset_name(SAMPLE_SENTENCES_NAME),
    )
    scores = compute_sweep_scores(request)
    state = TaggerTrainingState(
        epochs=_EPOCHS, dataset_name=request.dataset_name, run=request, sweeps=(request,)
    )
    yield TourStep(
        demo.create_view(state, maximized="sweep_plot", vectors=COALS_NAME),
        (
            "A wider window can overfit",
            "A little context helps. But each further position adds parameters and little information, and "
            f"{len(training_set.sentences)} training sentences are too few to estimate them.",
            "set Model to Neural, and sweep again.",
        ),
        (
            "窗口过宽会过拟合",
            "少量上下文很有用。但每多一个位置，参数就多一批，信息却增加得很少，"
            f"{len(training_set.sentences)} 个训练句子不足以估计这些参数。",
            "把“模型”换成“神经网络”，再扫描一遍半径。",
        ),
        {"context helps": scores[1] > scores[0], "the widest is not best": scores[-1] < max(scores) - 0.02},
    )

    sum_request = replace_fields(request, combine="sum")
    state = replace_fields(state, combine="sum", run=None, sweeps=(request, sum_request))
    yield TourStep(
        demo.create_view(state, maximized="sweep_plot", vectors=COALS_NAME),
        (
            "Why not sum the window",
            "A sum is a bag of words: it loses word order, and even which word is the centre. A name looks "
            "like its neighbour, so with any context F1 collapses.",
            "set Window to Average, and sweep again.",
        ),
        (
            "为什么不对窗口求和",
            "求和就成了词袋：丢掉了词序，连哪个是中心词都分不清。名字和它旁边的词几乎无法区分，"
            "所以只要带上上下文，F1 就大幅下降。",
            "把“窗口”换成“平均”，再扫描一遍半径。",
        ),
        {"F1 collapses": max(compute_sweep_scores(sum_request)[1:]) < min(scores[1:]) / 2},
    )

    regions = compute_decision_regions(demo.load_asset("tagger"), dataset)
    yield TourStep(
        demo.create_view(RegionsState()),
        (
            "Linear and nonlinear decision boundaries",
            "Each point is a window, projected onto a plane. A linear classifier has straight decision "
            "boundaries. A hidden layer can bend them, for slightly higher accuracy.",
            "click a misclassified point.",
        ),
        (
            "线性与非线性决策边界",
            "每个点是一个投影到平面上的窗口。线性分类器的决策边界是直线；有了隐藏层，"
            "边界可以弯曲，准确率也略高一些。",
            "点击一个分类错误的点。",
        ),
        {
            "the neural accuracy is slightly higher": 0
            < regions.neural.accuracy - regions.linear.accuracy
            < 0.1
        },
    )
