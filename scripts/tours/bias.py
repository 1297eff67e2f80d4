"""What cosine similarity measures, antonyms, the odd one out, and the word embedding association test."""

from collections.abc import Iterator

from scripts.tours.step import Demo, TourStep, create_text_step, list_words
from wordscope.app.model.states.analogy import BiasState, SimilarityState
from wordscope.app.panels.analogy.bias import PRESETS
from wordscope.core.analysis.analogy.bias import weat
from wordscope.core.embedding.expressions import split_words
from wordscope.core.embedding.queries import neighbors, odd_one_out, similarity

_ASSOCIATION = r"$s(w)=\overline{\cos}(w,A)-\overline{\cos}(w,B)$"


def generate_steps(demo: Demo) -> Iterator[TourStep]:
    yield from _generate_similarity_steps(demo)
    yield from _generate_bias_steps(demo)
    yield create_text_step(
        (
            "What the test shows",
            "- It measures **this corpus**, as this model compresses it. It says nothing about people.\n"
            "- The word lists are a choice: other lists give another effect size.\n"
            "- A large $p$ is no proof that there is no bias.\n"
            "- A system that is built on the vectors can inherit their associations.",
        ),
        (
            "这个检验说明了什么",
            "- 它衡量的是模型所概括的**这份语料**，而不是现实中的人。\n"
            "- 词表是人选的：换一组词，效应量就会变。\n"
            "- $p$ 值大，不能证明没有偏见。\n"
            "- 建立在这些向量上的系统，可能继承其中的关联。",
        ),
    )


def _generate_similarity_steps(demo: Demo) -> Iterator[TourStep]:
    embedding = demo.load_asset("vectors")
    words = demo.select_example(["piano", "violin", "music", "river"], ["钢琴", "小提琴", "音乐", "河流"])
    piano, violin, music, river = words
    similar, related, unrelated = (similarity(embedding, piano, word) for word in words[1:])
    yield TourStep(
        demo.create_view(SimilarityState(words_text=" ".join(words)), selected_word=piano),
        (
            "Similarity is an angle",
            rf"$\cos\theta$ between *{piano}* and *{violin}* is {similar:.2f}. The related *{music}* has "
            f"{related:.2f}, and the unrelated *{river}* {unrelated:.2f}: almost a right angle.",
            "add guitar and potato.",
        ),
        (
            "相似度就是夹角",
            rf"“{piano}”与“{violin}”的 $\cos\theta$ 是 {similar:.2f}；与相关的“{music}”是 {related:.2f}；"
            f"与无关的“{river}”是 {unrelated:.2f}，几乎成直角。",
            "再加上“吉他”和“土豆”。",
        ),
        {"the cosines descend": similar > related > unrelated, "the last is near 0": abs(unrelated) < 0.15},
    )

    words = demo.select_example(["good", "bad", "excellent"], ["增加", "减少", "提高"])
    word, antonym, synonym = words
    antonym_cosine, synonym_cosine = (similarity(embedding, word, other) for other in words[1:])
    yield TourStep(
        demo.create_view(SimilarityState(words_text=" ".join(words)), selected_word=word),
        (
            "Antonyms are similar too",
            f"The nearest neighbour of *{word}* is *{antonym}*, at {antonym_cosine:.2f}; *{synonym}* has "
            f"only {synonym_cosine:.2f}. The cosine measures **shared contexts**, and antonyms share them.",
            "type increase decrease rise.",
        ),
        (
            "反义词也很相似",
            f"“{word}”的最近邻是“{antonym}”，余弦 {antonym_cosine:.2f}；“{synonym}”只有 "
            f"{synonym_cosine:.2f}。余弦衡量的是**上下文是否相同**，而反义词的上下文恰恰相同。",
            "输入“上升 下降 攀升”。",
        ),
        {"the antonym is nearest": list_words(neighbors(embedding, word, 1)) == [antonym]},
    )

    words = demo.select_example(
        ["violin", "cello", "potato", "flute", "piano"], ["北京", "上海", "音乐", "广州", "南京"]
    )
    outlier = odd_one_out(embedding, words)[0].word
    yield TourStep(
        demo.create_view(
            SimilarityState(words_text=" ".join(words), mode="odd_one_out"), selected_word=outlier
        ),
        (
            "The odd one out",
            f"Average the unit vectors, and rank the words by their cosine to that mean. *{outlier}* is "
            "farthest from it.",
            "type breakfast lunch dinner cereal.",
        ),
        (
            "找出不同类的词",
            f"把各词的单位向量取平均，再按与平均向量的余弦排名。“{outlier}”离它最远。",
            "输入“早餐 午餐 晚餐 面包”。",
        ),
        {"the outlier is of another class": outlier == words[2]},
    )


def _generate_bias_steps(demo: Demo) -> Iterator[TourStep]:
    title = demo.select_example("Occupations and gender", "Occupations and gender, in Chinese")
    x, y, a, b = next(lists for lists, message in PRESETS.items() if str(message) == title)
    result = weat(demo.load_asset("vectors"), split_words(x), split_words(y), split_words(a), split_words(b))
    male_word = result.targets[0][int(result.associations[0].argmax())]
    female_word = result.targets[1][int(result.associations[1].argmin())]
    state = BiasState(word_lists=(x, y, a, b))
    yield TourStep(
        demo.create_view(state, maximized="association_chart", selected_word=female_word),
        (
            "Vectors absorb stereotypes",
            f"{_ASSOCIATION} compares a word with male terms $A$ and female terms $B$. *{male_word}* lies "
            f"towards $A$, and *{female_word}* towards $B$.",
            "add another occupation to the targets.",
        ),
        (
            "词向量会学到刻板印象",
            f"{_ASSOCIATION} 比较一个词与男性词 $A$、女性词 $B$ 的相似度。"
            f"在这些职业里，“{male_word}”偏向 $A$，"
            f"“{female_word}”偏向 $B$。",
            "在目标词里再加一个职业。",
        ),
        {"the signs differ": result.associations[0].max() > 0 > result.associations[1].min()},
    )
    yield TourStep(
        demo.create_view(state, maximized="plot", selected_word=female_word),
        (
            "Could it be chance?",
            "**WEAT** splits the occupations into two lists in every possible way. "
            "The observed effect size, "
            f"{result.effect_size:.2f}, lies far in the tail: $p < 0.01$.",
            "swap two words between the lists of targets.",
        ),
        (
            "会不会只是巧合？",
            f"**WEAT** 把这些职业按所有可能的方式分成两组。观测到的效应量是 {result.effect_size:.2f}，"
            "远在分布的尾部：$p < 0.01$。",
            "在两组目标词之间交换两个词。",
        ),
        {
            "every split is counted": result.is_exact,
            "the effect is significant": result.p_value < 0.01 and result.effect_size > 1,
        },
    )
