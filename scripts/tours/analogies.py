"""Vector offsets, cosine against distance, input exclusion, failure cases and intrinsic evaluation."""

from collections.abc import Iterator

from scripts.tours.step import Demo, TourStep, list_words
from wordscope.app.model.bundled import COALS_NAME
from wordscope.app.model.states.analogy import (
    AnalogyExampleState,
    AnalogyState,
    AnalogyStep,
    DistanceState,
    PairsState,
)
from wordscope.app.model.states.evaluation import EvaluationState
from wordscope.core.analysis.analogy.metrics import compare_metrics
from wordscope.core.analysis.analogy.offsets import compute_pair_offsets
from wordscope.core.analysis.analogy.worked_example import solve_plane_analogy
from wordscope.core.analysis.evaluation.datasets import read_pairs, read_questions
from wordscope.core.analysis.evaluation.scores import evaluate_analogies, evaluate_similarity
from wordscope.core.embedding.expressions import (
    build_analogy_terms,
    format_analogy,
    parse_expression,
    parse_pairs,
)
from wordscope.core.embedding.queries import Query, analogy, ask
from wordscope.resources import get_evaluation_paths

_KING_ANALOGIES = ("man", "woman", "king", "queen"), ("父亲", "母亲", "国王", "王后")


def generate_steps(demo: Demo) -> Iterator[TourStep]:
    yield from _generate_offset_steps(demo)
    yield from _generate_limitation_steps(demo)
    yield _create_evaluation_step(demo)


def _generate_offset_steps(demo: Demo) -> Iterator[TourStep]:
    embedding = demo.load_asset("vectors")
    a, b, c, answer = demo.select_example(*_KING_ANALOGIES)
    state = AnalogyState(is_stepwise=True, step=AnalogyStep.OFFSET)
    yield TourStep(
        demo.create_view(
            state,
            hidden=["contribution_chart", "strip_chart"],
            selected_word=c,
            query=format_analogy(a, b, c),
        ),
        (
            "A relation is a vector offset",
            f"Each word is a vector in {embedding.dimensions} dimensions. The arrow from *{a}* to *{b}* is "
            f"their **offset**. Which word is nearest if we add it to *{c}*?",
            "guess, then step to Query and Ranking.",
        ),
        (
            "关系就是向量偏移",
            f"每个词都是 {embedding.dimensions} 维空间里的一个向量。从“{a}”指向“{b}”的箭头是两者的**偏移**。"
            f"把它加到“{c}”上，最近的会是哪个词？",
            "先猜一猜，再前进到“查询”和“排名”。",
        ),
        {"the answer is the queen": analogy(embedding, a, b, c).matches[0].word == answer},
    )

    top_match = solve_plane_analogy().answer.matches[0]
    yield TourStep(
        demo.create_view(AnalogyExampleState(), selected_word=demo.select_example("queen", "王后")),
        (
            "A worked example",
            r"In two dimensions you can check every number. Words are ranked by $\cos\theta$ to the query "
            f"vector, and *queen* scores {top_match.score:.3f}.",
            "drag queen around the origin, then straight away from it.",
        ),
        (
            "计算示例",
            r"在二维平面上，每个数都能自己验算。各词按它与查询向量的 $\cos\theta$ 排名，"
            f"“王后”得 {top_match.score:.3f}。",
            "先拖着“王后”绕原点转，再把它径直拉远。",
        ),
        {"the score is queen's": top_match.word == "queen"},
    )

    pairs_text, country = demo.find_relation("Capitals")
    pairs = parse_pairs(pairs_text)[:4]
    pairs_text = ", ".join(map(":".join, pairs))
    min_cosine = compute_pair_offsets(embedding, pairs).cosines_to_mean.min()
    query = Query.from_terms(embedding, build_analogy_terms(pairs, country))
    capital = query.compute_answer().matches[0].word
    yield TourStep(
        demo.create_view(
            PairsState(pairs_text=pairs_text, query_word=country),
            hidden=["heatmap", "similar_pairs_chart"],
            selected_word=capital,
        ),
        (
            "One offset, many pairs",
            "Offsets from countries to capitals are roughly parallel: the lowest cosine to their mean is "
            f"{min_cosine:.2f}. Adding the mean offset to *{country}* gives *{capital}*.",
            "add the pair cat:piano.",
        ),
        (
            "多个词对，同一个偏移",
            f"从国家到首都的偏移大致平行：与平均偏移的余弦最低也有 {min_cosine:.2f}。"
            f"把平均偏移加到“{country}”上，就得到“{capital}”。",
            "加入词对 猫:钢琴。",
        ),
        {
            "the offsets are roughly parallel": min_cosine > 0.7,
            "the answer is the capital": capital == demo.select_example("stockholm", "斯德哥尔摩"),
        },
    )


def _generate_limitation_steps(demo: Demo) -> Iterator[TourStep]:
    embedding = demo.load_asset("vectors")
    word = demo.select_example("frog", "青蛙")
    state = DistanceState()
    comparison = compare_metrics(embedding, parse_expression(word, embedding), state.match_count)
    cosine_norm = comparison.compute_median_norm(comparison.cosine_answer)
    distance_norm = comparison.compute_median_norm(comparison.distance_answer)
    yield TourStep(
        demo.create_view(state, hidden=["plot"], selected_word=word, query=word),
        (
            "Cosine similarity or Euclidean distance",
            r"The distance $\|u-v\|$ favours small norms: its neighbours have median norm "
            f"{distance_norm:.1f}, against {cosine_norm:.1f} for the cosine, which uses only direction.",
            "type water.",
        ),
        (
            "余弦相似度与欧氏距离",
            rf"欧氏距离 $\|u-v\|$ 偏向范数小的向量：它的近邻范数中位数是 {distance_norm:.1f}；"
            f"余弦只看方向，近邻的范数中位数是 {cosine_norm:.1f}。",
            "输入“咖啡”。",
        ),
        {"distance favors small norms": distance_norm < 0.9 * cosine_norm},
    )

    a, b, c, answer = demo.select_example(*_KING_ANALOGIES)
    king, queen = analogy(embedding, a, b, c, keep_inputs=True).matches[:2]
    scale = demo.select_example(1.6, 2)
    scaled_answer = ask(embedding, f"{scale} {b} - {scale} {a} + {c}", keep_inputs=True)
    yield TourStep(
        demo.create_view(
            AnalogyState(keep_inputs=True),
            hidden=["strip_chart"],
            selected_word=answer,
            query=format_analogy(a, b, c),
        ),
        (
            "Why the inputs are excluded",
            f"The offset is small: *{c}* itself is still nearest, at cosine {king.score:.2f} against "
            f"{queen.score:.2f} for *{answer}*. So the input words are usually excluded.",
            f"raise Offset scale until {answer} ranks first.",
        ),
        (
            "为什么要排除输入词",
            f"偏移很小：最近邻仍是“{c}”自己（余弦 {king.score:.2f}），“{answer}”只有 {queen.score:.2f}。"
            "所以排名时通常要排除输入词。",
            f"调大“偏移比例”，直到“{answer}”排名第一。",
        ),
        {
            "the king ranks first and the queen second": list_words([king, queen]) == [c, answer],
            "a larger offset ranks the queen first": scaled_answer.matches[0].word == answer,
        },
    )

    a, b, c, city, capital = demo.select_example(
        ("france", "paris", "australia", "sydney", "canberra"), ("中国", "北京", "美国", "洛杉矶", "华盛顿")
    )
    wrong_answer = analogy(embedding, a, b, c).query.compute_answer(expected=capital)
    assert wrong_answer.expected
    rank = wrong_answer.expected.rank
    yield TourStep(
        demo.create_view(
            AnalogyState(expected_word=capital),
            hidden=["strip_chart"],
            selected_word=capital,
            query=format_analogy(a, b, c),
        ),
        (
            "Where analogies fail",
            f"The answer is *{city}*, and *{capital}* has only rank {rank}: the offset finds the best-known "
            "cities, and does not single out the capital.",
            f"change {c} to turkey, then to japan.",
        ),
        (
            "类比何时会失败",
            f"答案是“{city}”，“{capital}”只排第 {rank}：偏移找到了最有名的城市，却分不出哪个是首都。",
            f"把“{c}”换成“澳大利亚”，再换成“日本”。",
        ),
        {"a larger city ranks first": wrong_answer.matches[0].word == city},
    )


def _create_evaluation_step(demo: Demo) -> TourStep:
    models = demo.load_asset("vectors"), demo.load_asset("vectors", COALS_NAME)
    questions_path, pairs_path = get_evaluation_paths(demo.is_chinese)
    questions = read_questions(questions_path)
    rated_pairs = read_pairs(pairs_path)
    scores, coals_scores = (evaluate_analogies(model, questions) for model in models)
    spearman, coals_spearman = (evaluate_similarity(model, rated_pairs).spearman or 0 for model in models)
    return TourStep(
        demo.create_view(EvaluationState(), hidden=["item_table", "plot"]),
        (
            "Intrinsic evaluation",
            f"CBOW answers {scores.accuracy:.0%} of these analogies, "
            f"and COALS {coals_scores.accuracy:.0%} of "
            rf"the {coals_scores.answered_count} whose words it knows. On similarity, Spearman's $\rho$ is "
            f"{spearman:.2f} and {coals_spearman:.2f}. Both sets are small and model-labelled.",
            "show the hidden cards, and click a category to list its errors.",
        ),
        (
            "内部评测",
            f"CBOW 答对了 {scores.accuracy:.0%} 的类比题；"
            f"COALS 只认识其中 {coals_scores.answered_count} 题的词，"
            rf"答对 {coals_scores.accuracy:.0%}。词相似度的 Spearman $\rho$ 分别是 {spearman:.2f} 和 "
            f"{coals_spearman:.2f}。两个测试集都很小，由模型标注。",
            "显示隐藏的卡片，再点击一个类别，列出答错的题。",
        ),
        {"only COALS skips questions": scores.skipped_count == 0 < coals_scores.skipped_count},
    )
